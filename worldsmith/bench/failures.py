"""What a service's error means for a run: retry, record an outcome, or stop."""

from __future__ import annotations

import os
import re

from pydantic_ai import exceptions as ai

from worldsmith.bench.messages import Message, RequestFailed, Trouble
from worldsmith.bench.settings import Model

# The SDKs do not validate a response, so JSON of the wrong shape fails wherever it is first used.
_UNREADABLE = (AttributeError, LookupError, TypeError, ValueError)
SERVICE_ERRORS = (ai.ModelAPIError, ai.UnexpectedModelBehavior, ai.UserError, UserWarning, TimeoutError, *_UNREADABLE)
DROPPED_SETTING = "Sampling parameters .* are not supported"

_OVERFLOW = re.compile(
    "exceed_context_size_error|exceeds the available context size"  # llama.cpp
    "|context_length_exceeded|maximum context length|maximum model length|exceeds the context (window|length)"
    "|prompt is too long|input token count.{0,40}exceeds",
    re.IGNORECASE,
)
_FILTERED = re.compile("content_filter|content_policy_violation|invalid_prompt|content filtering policy", re.IGNORECASE)
_SHOWN_CHARACTERS = 400
_SHORTEST_KEY = 8


def interpret(error: Exception, model: Model, timeout: float) -> Message:
    """The reply that an overflow or a refusal amounts to. Any other error is raised as RequestFailed."""
    status = error.status_code if isinstance(error, ai.ModelHTTPError) else None
    words = f"{error} {getattr(error, 'body', '')} {getattr(error, 'provider_error_type', '')}"
    cause = _without_keys(_cause(error, status, timeout), model)[:_SHOWN_CHARACTERS]
    if isinstance(error, UserWarning):
        raise RequestFailed("fatal", f"{cause.partition('. These settings')[0]}; leave them out")
    if status not in (401, 429):
        if isinstance(error, ai.ModelContextWindowExceededError) or _OVERFLOW.search(words):
            return Message("assistant", stop="overflow", detail=cause)
        if isinstance(error, ai.ContentFilterError) or (status == 400 and _FILTERED.search(words)):
            return Message("assistant", stop="refused", detail=cause)
    if status in (400, 500) and re.search(r"support tools|--jinja|tool-choice|tool-call-parser", words):
        raise RequestFailed("fatal", f"{cause}; turn on the server's tool calling, or use --text-tools")
    raise RequestFailed(_trouble(error, status), cause, getattr(error, "retry_after", None))


def _trouble(error: Exception, status: int | None) -> Trouble:
    hopeless = (ai.ModelAuthenticationError, ai.ModelQuotaExceededError, ai.ModelNotFoundError, ai.UserError)
    if isinstance(error, hopeless) or status in (401, 402, 403, 404, 405):
        return "fatal"
    if isinstance(error, ai.ModelRateLimitError) or status == 429:
        return "throttled"
    if isinstance(error, ai.ModelConnectionError) and error.phase == "connect":
        return "unreachable"
    if status is None:
        return "rejected" if isinstance(error, ai.ModelRequestRejectedError) else "transient"
    return "transient" if status in (200, 408, 409) or status >= 500 else "rejected"


def _cause(error: Exception, status: int | None, timeout: float) -> str:
    if isinstance(error, TimeoutError):
        return f"no reply in {timeout:g} s"
    if status is None:
        words = " ".join(str(error).split())
        is_unreadable = isinstance(error, _UNREADABLE) and not isinstance(error, ai.AgentRunError)
        return f"cannot make sense of the exchange ({type(error).__name__}: {words})" if is_unreadable else words
    body = getattr(error, "body", None)
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return " ".join(f"HTTP {status}: {body or 'no reason given'}".split())


def _without_keys(text: str, model: Model) -> str:
    """Some services repeat a key that they refuse, and a cause is printed and journalled."""
    for name, value in os.environ.items():
        if (name.endswith(("_KEY", "_TOKEN")) or name == model.api_key_env) and len(value.strip()) >= _SHORTEST_KEY:
            text = text.replace(value.strip(), f"${name}")
    return text
