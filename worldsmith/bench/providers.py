"""Real models, through pydantic-ai's direct API. Only this module and `failures` import it."""

from __future__ import annotations

import asyncio
import json
import os
import re
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from pydantic import TypeAdapter
from pydantic_ai import messages as ai
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model as Client
from pydantic_ai.models import ModelRequestParameters, infer_model
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition
from typing_extensions import is_typeddict

from worldsmith.bench.failures import DROPPED_SETTING, SERVICE_ERRORS, interpret
from worldsmith.bench.messages import TOOL_NAME, TOOL_SCHEMA, Call, Message, Request, RequestFailed, Stop, Usage
from worldsmith.bench.settings import Model
from worldsmith.errors import InputError, suggest
from worldsmith.extras import missing_extra

_RESPONSE = TypeAdapter(ai.ModelResponse)
_STOPS: dict[str | None, Stop] = {"length": "length", "content_filter": "refused"}
_SURROGATE = re.compile("[\ud800-\udfff]")
_SILENCE = "(no reply)"
_REMEMBERED = 2_000
_IN_THE_EXTRA = ("openai", "anthropic", "google")


class ModelEndpoint:
    """One model at one service. Its key is read here, from this process's environment."""

    def __init__(self, model: Model, timeout: float) -> None:
        self._model, self._timeout = model, timeout
        self._client = _client(model)
        self._settings = _settings(model, self._client, timeout)
        self._histories: dict[int, tuple[Message, tuple[ai.ModelMessage, ...]]] = {}
        self._entered = False
        # pydantic-ai only warns as it drops a sampling setting, and the run would then claim one that it never had.
        warnings.filterwarnings("error", DROPPED_SETTING, UserWarning)

    async def reply(self, request: Request) -> Message:
        if not self._entered:
            self._entered = True
            await self._client.__aenter__()
        messages, settings, parameters = self.prepare(request)
        try:
            async with asyncio.timeout(self._timeout):
                response = await model_request(
                    self._client,
                    messages,
                    model_settings=settings,
                    model_request_parameters=parameters,
                    instrument=False,
                )
        except SERVICE_ERRORS as error:
            return interpret(error, self._model, self._timeout)
        return self._message(response)

    def prepare(self, request: Request) -> tuple[list[ai.ModelMessage], ModelSettings, ModelRequestParameters]:
        """A request as pydantic-ai takes it."""
        settings = dict(self._settings)
        tools = []
        if request.tool != "absent":
            schema = TOOL_SCHEMA
            tools = [
                ToolDefinition(name=TOOL_NAME, description=request.tool_description, parameters_json_schema=schema)
            ]
            settings["tool_choice"] = "auto" if request.tool == "on" else "none"
        if self._model.base_url is None:
            # A fork's own text is never sent again, so only the mark after its lead is worth a cache write.
            settings.setdefault("cache", {"messages": False} if request.fork else True)
        history = self._history(request.messages, marked=bool(settings.get("cache")))
        return history, cast(ModelSettings, settings), ModelRequestParameters(function_tools=tools)

    async def close(self) -> None:
        if self._entered:
            await self._client.__aexit__(None, None, None)
        if self._model.base_url:
            # pydantic-ai closes only an SDK client that it made itself.
            await cast(Any, self._client).client.close()

    def _history(self, messages: Sequence[Message], *, marked: bool) -> list[ai.ModelMessage]:
        """A reply belongs to one conversation, so all up to it is converted once, and shared by the forks after it."""
        start = next((at for at in range(len(messages), 0, -1) if id(messages[at - 1]) in self._histories), 0)
        history = self._histories[id(messages[start - 1])][1] if start else ()
        calls = messages[start - 1].calls if start else ()
        for at in range(start, len(messages)):
            if (reply := messages[at]).role == "assistant":
                history = (*history, _request(messages[start:at], calls, marked=marked), _response(reply))
                start, calls = at + 1, reply.calls
                if len(self._histories) >= _REMEMBERED:
                    self._histories.clear()
                self._histories[id(reply)] = (reply, history)
        return [*history, _request(messages[start:], calls, marked=marked)]

    def _message(self, response: ai.ModelResponse) -> Message:
        calls = tuple(Call(part.tool_call_id, part.tool_name, _arguments(part)) for part in response.tool_calls)
        text = response.text or ""
        details = response.provider_details or {}
        if response.finish_reason == "error" and not calls and not _is_malformed_call(details):
            cause = details.get("finish_reason", "no cause")
            raise RequestFailed("transient", f"the reply ended in an error ({cause})")
        if not (response.parts or response.finish_reason or response.usage.input_tokens):
            raise RequestFailed("transient", "the response holds no reply")
        stop = _STOPS.get(response.finish_reason, "")
        if details.get("finish_reason") == "model_context_window_exceeded":
            stop, calls = "overflow", ()
        return Message(
            "assistant",
            text,
            calls,
            stop=stop,
            detail=str(details.get("refusal") or details.get("finish_reason") or "") if stop else "",
            reasoning=response.thinking or "",
            served=response.model_name or "",
            usage=self._usage(response),
            native=_native(response),
        )

    def _usage(self, response: ai.ModelResponse) -> Usage:
        used = response.usage
        if used.unmeasured_requests or not used.input_tokens:
            return Usage(measured=False)
        cost = None
        # At another endpoint, a well-known name says nothing about the price.
        if self._model.base_url is None and self._model.price is None:
            with suppress(LookupError, ValueError):
                cost = float(response.cost().total_price)
        return Usage(used.input_tokens, used.output_tokens, used.cache_read_tokens, used.cache_write_tokens, cost)


def _client(model: Model) -> Client:
    try:
        if model.base_url is None:
            return infer_model(model.name)
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai import OpenAIProvider

        from worldsmith.bench.compatible import CompatibleClient
    except (UserError, ValueError) as error:
        raise InputError(f"cannot use {model.name}: {_for_a_terminal(str(error))}") from None
    except ImportError as error:
        if model.base_url or model.service.partition("-")[0] in _IN_THE_EXTRA:
            raise missing_extra("models", model.name) from None
        raise InputError(f"cannot use {model.name}: {error}") from None
    # Given no key, the SDK would send OPENAI_API_KEY to whatever server this is.
    key = os.environ.get(model.api_key_env, "").strip() if model.api_key_env else "none"
    if not key:
        raise InputError(f"cannot use {model.name}: the environment variable {model.api_key_env} is not set")
    # Ollama reads only the older name for the token cap, and OpenAI's own reasoning models only the newer.
    is_openai = re.search(r"\.(openai|azure)\.com(/|$)", model.base_url) is not None
    profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=is_openai)
    provider = OpenAIProvider(openai_client=CompatibleClient(base_url=model.base_url, api_key=key))
    return OpenAIChatModel(model.name, provider=provider, profile=profile)


def _for_a_terminal(message: str) -> str:
    if missing := re.search(r"`([A-Z_]+_(?:KEY|URL))`", message):
        return f"set the environment variable {missing[1]}"
    return f"{message} (for a model on your own server, add --base-url)" if message.startswith("Unknown") else message


def _settings(model: Model, client: Client, timeout: float) -> dict[str, Any]:
    """pydantic-ai drops a setting that it does not know, and the run would then claim one that it never had."""
    settings: dict[str, Any] = {"max_retries": 0, "timeout": timeout}
    body = dict(model.extra.get("extra_body", {}))
    known = _known_settings(client)
    for name, value in model.extra.items():
        if model.base_url and (name not in known or name == "top_k"):
            body[name] = value
        elif name in known:
            settings[name] = value
        else:
            raise InputError(f"unknown setting {name} for {model.name}; {suggest(name, known)}")
    if model.temperature is not None:
        settings["temperature"] = model.temperature
    if model.max_output_tokens is not None:
        settings["max_tokens"] = model.max_output_tokens
    if model.reasoning_effort and model.base_url:
        body["reasoning_effort"] = model.reasoning_effort
    elif model.reasoning_effort:
        if not (client.profile.get("supports_thinking") or client.profile.get("thinking_always_enabled")):
            fix = "drop --reasoning-effort, or give the provider's own setting with --set"
            raise InputError(f"as far as pydantic-ai knows, {model.name} does not take a reasoning effort; {fix}")
        settings["thinking"] = model.reasoning_effort != "none" and model.reasoning_effort
    return settings | ({"extra_body": body} if body else {})


def _known_settings(client: Client) -> list[str]:
    """The common settings, and those that the model's own module declares."""
    modules = [vars(sys.modules[kind.__module__]) for kind in type(client).__mro__]
    kinds = [ModelSettings, *(kind for names in modules for name, kind in names.items() if name.endswith("Settings"))]
    return sorted({name for kind in kinds if is_typeddict(kind) for name in kind.__annotations__})


def _request(messages: Sequence[Message], calls: Sequence[Call], *, marked: bool) -> ai.ModelRequest:
    """What is said between two replies. `calls` are those of the reply before."""
    names = {call.id: call.name for call in calls}
    parts: list[ai.ModelRequestPart] = []
    for message in _alternating(messages):
        text = _sendable(message.text)
        if message.role == "system":
            parts.append(ai.SystemPromptPart(text))
        elif message.role == "tool":
            parts.append(ai.ToolReturnPart(_sendable(names[message.call_id]), text, message.call_id))
        elif message.lead and marked:
            parts.append(ai.UserPromptPart([text[: message.lead], ai.CachePoint(), text[message.lead :]]))
        else:
            parts.append(ai.UserPromptPart(text))
    return ai.ModelRequest(parts)


def _response(message: Message) -> ai.ModelResponse:
    """A reply as it goes back. It always comes from the journal's form, so that a resumed run sends the same."""
    response = _RESPONSE.validate_python(_sendable(message.native)) if message.native else ai.ModelResponse([])
    parts = [part for part in response.parts if not _is_blank(part)]
    if not message.calls and not message.text.strip():
        # Services refuse an empty turn, and leaving it out would put two user turns together.
        parts.append(ai.TextPart(_SILENCE))
    return replace(response, parts=parts)


def _alternating(messages: Sequence[Message]) -> list[Message]:
    """Join user turns that follow each other, which some chat templates refuse."""
    joined: list[Message] = []
    for message in messages:
        if message.role == "user" and joined and joined[-1].role == "user":
            before = joined.pop().text + "\n\n"
            message = Message("user", before + message.text, lead=message.lead and len(before) + message.lead)
        joined.append(message)
    return joined


def _is_blank(part: ai.ModelResponsePart) -> bool:
    """Gemini can put its signature on an empty text part, which must then stay."""
    return isinstance(part, ai.TextPart) and not part.content.strip() and not part.provider_details


def _is_malformed_call(details: dict[str, Any]) -> bool:
    """Gemini ends a reply this way when the model, not the service, got a call wrong."""
    return details.get("finish_reason") in ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL")


def _arguments(part: ai.ToolCallPart) -> str:
    return part.args if isinstance(part.args, str) else json.dumps(part.args)


def _native(response: ai.ModelResponse) -> Any:
    try:
        return _RESPONSE.dump_python(response, mode="json", exclude_none=True)
    except ValueError:
        # pydantic cannot write a lone surrogate as JSON. The message's own text keeps it.
        mended = _RESPONSE.validate_python(_sendable(_RESPONSE.dump_python(response)))
        return _RESPONSE.dump_python(mended, mode="json", exclude_none=True)


def _sendable(value: Any) -> Any:
    """A lone surrogate has no UTF-8 form, so one would make every later request fail."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {_sendable(key): _sendable(item) for key, item in value.items()}
    return [_sendable(item) for item in value] if isinstance(value, list) else value
