"""What to tell someone who lacks an optional extra."""

import json
import shlex
import sys
from pathlib import Path

from worldsmith.errors import InputError


def missing_extra(extra: str, needed_by: str) -> InputError:
    return InputError(f"{needed_by} needs the extra `{extra}`; install it with: {install_command(extra)}")


def install_command(extra: str) -> str:
    """A command that adds the extra to this environment, from the place that worldsmith itself came from."""
    from importlib.metadata import PackageNotFoundError, distribution

    try:
        installed = distribution("worldsmith")
    except PackageNotFoundError:
        return f"pip install {shlex.quote(f'{Path(__file__).parent.parent}[{extra}]')}"
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    requirement = f"worldsmith[{extra}]"
    if "vcs_info" in origin:
        requirement += f" @ {origin['vcs_info']['vcs']}+{origin['url']}@{origin['vcs_info']['commit_id']}"
    elif "url" in origin:
        requirement += f" @ {origin['url']}"
    python = shlex.quote(sys.executable)
    uses_uv = (installed.read_text("INSTALLER") or "").strip() == "uv"
    installer = f"uv pip install --python {python}" if uses_uv else f"{python} -m pip install"
    editable = " --editable" if origin.get("dir_info", {}).get("editable") else ""
    return f"{installer}{editable} {shlex.quote(requirement)}"
