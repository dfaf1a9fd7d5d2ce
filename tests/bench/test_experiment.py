"""From flags and a YAML file to an experiment."""

import pytest

from worldsmith.bench.experiment import assemble, parse_extra, read_instructions
from worldsmith.bench.settings import Model, Price
from worldsmith.errors import WorldsmithError

STUDY = """\
worlds: aliencode
preset: lean
conditions: [Replay]
temperature: 1
extra: {top_p: 0.9, user: "12"}
models:
  - naive
  - name: openai:a
    temperature: 0.2
    price: [3, 15]
    extra: {seed: 7}
  - openai:b
"""


@pytest.fixture
def config(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "study.yaml").write_bytes(text.encode(encoding))
        return tmp_path / "study.yaml"

    return write


def test_a_models_own_keys_beat_the_files_and_flags_beat_both(config):
    experiment = assemble({}, config(STUDY))
    general = {"top_p": 0.9, "user": "12"}
    assert experiment.models == (
        Model("naive"),
        Model("openai:a", temperature=0.2, price=Price(3, 15), extra=general | {"seed": 7}),
        Model("openai:b", temperature=1, extra=general),
    )
    assert (experiment.settings.conditions, experiment.settings.repeats) == (("autonomous", "replay"), 1)
    flagged = assemble({"temperature": 0.0, "repeats": 2, "extra": parse_extra(["seed=8"])}, config(STUDY))
    assert [(model.temperature, model.extra["seed"]) for model in flagged.models[1:]] == [(0, 8), (0, 8)]
    assert (flagged.settings.repeats, flagged.settings.milestones) == (2, "ends")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_how_a_file_was_saved_changes_nothing(config, encoding):
    plain = assemble({}, config(STUDY))
    assert assemble({}, config(STUDY.replace("\n", "\r\n"), encoding)) == plain
    assert read_instructions(config("Cafe\u0301\xa0first. \r\nThen tea.\r\n", encoding)) == "Café first.\nThen tea."


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("trajectorys: 2", r"study.yaml:2:1.*did you mean trajectories"),
        ("conditions: [notse]", r"study.yaml:2:14.*did you mean notes"),
        ("repeats: 0", "study.yaml:2:10"),
        ("temperature: 0.5", "applies to a real model"),
        ("models: [{name: 'a:b', extra: {extra_headers: {Authorization: x}}}]", "would store a key"),
        ("models: [{name: m, base_url: 'http://me:secret@127.0.0.1/v1'}]", "cannot hold a login"),
        ("models: [{name: m, base_url: 'http://127.0.0.1/v1', api_key_env: sk-123}]", "not the key itself"),
        ("models: [{name: 'a:b', price: cheap}]", "a price is INPUT,OUTPUT"),
    ],
)
def test_a_mistake_in_the_file_is_named(config, line, message):
    with pytest.raises(WorldsmithError, match=f"(?s){message}"):
        assemble({}, config(f"worlds: aliencode\n{line}\n"))
