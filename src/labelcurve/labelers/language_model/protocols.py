"""What to send to Ollama and to other OpenAI-compatible servers, and where their answers are."""

import re
from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from labelcurve.errors import UserError
from labelcurve.labelers.language_model.completions import read_completion
from labelcurve.labelers.language_model.questions import Prompt, Reply, Unanswered

TOP_LOGPROBS = 20  # the most that these servers give
SPARE_TOKENS = 12  # for a few words before the answer, or the start of a refusal
OLDEST_OLLAMA = (0, 12, 6)  # the first to take `truncate`

Body = dict[str, Any]
Fetch = Callable[[str, Body | None], Body]  # empty where the server has no such path


class OpenAI(NamedTuple):
    model: str
    revision: str
    path: str = "/v1/chat/completions"

    def requests(self, prompt: Prompt) -> list[Body]:
        """Each later one is for a server that rejects the one before."""
        plain = {**_chat(self.model, prompt), "temperature": 0, "max_tokens": _most_tokens(prompt)}
        scored = plain | {"logprobs": True, "top_logprobs": TOP_LOGPROBS}
        return [scored | {"chat_template_kwargs": {"enable_thinking": False}}, scored, plain]

    def read(self, body: Body, prompt: Prompt) -> Reply:
        if body.get("system_fingerprint") == "fp_ollama":
            raise _hidden_ollama()
        choice = _first(body.get("choices"))
        message = _mapping(choice.get("message"))
        if message.get("refusal") or choice.get("finish_reason") == "content_filter":
            return Unanswered.REFUSED
        logprobs = _mapping(choice.get("logprobs")).get("content")
        cut = choice.get("finish_reason") == "length"
        return read_completion(_text(message.get("content")), logprobs, prompt, cut)


class Ollama(NamedTuple):
    """Its OpenAI-compatible path cuts a long prompt in silence, so its own is used."""

    model: str
    revision: str
    path: str = "/api/chat"

    def requests(self, prompt: Prompt) -> list[Body]:
        options = {"temperature": 0, "num_predict": _most_tokens(prompt)}
        plain = _chat(self.model, prompt) | {"truncate": False, "shift": False, "think": False}
        plain["options"] = options
        return [plain | {"logprobs": True, "top_logprobs": TOP_LOGPROBS}, plain]

    def read(self, body: Body, prompt: Prompt) -> Reply:
        content = _text(_mapping(body.get("message")).get("content"))
        return read_completion(
            content, body.get("logprobs"), prompt, body.get("done_reason") == "length"
        )


def refuse_cloud(model: str, *descriptions: Body) -> None:
    forwarded = any(each.get("remote_host") or each.get("remote_model") for each in descriptions)
    if forwarded or re.search(r":([^:/]*-)?\s*cloud\s*$", model, re.IGNORECASE):
        raise UserError(
            f"Ollama forwards the model {model} to a cloud, where reports may not go. "
            "Choose a model that runs on the server itself."
        )


def identify(model: str, fetch: Fetch) -> OpenAI | Ollama:
    """Which server this is and which weights it has, before any report is sent."""
    version = _text(fetch("/api/version", None).get("version"))
    tags = _entries(fetch("/api/tags", None).get("models"))
    names = (model.lower(), f"{model.lower()}:latest")
    tag = _first([each for each in tags if _text(each.get("name")).lower() in names])
    refuse_cloud(model, tag)
    if version or any(each.get("digest") for each in tags):  # llama-server lists tags without one
        numbers = tuple(map(int, re.findall(r"\d+", version)[:3]))
        if any(numbers) and numbers < OLDEST_OLLAMA:  # a build from source says 0.0.0
            oldest = ".".join(map(str, OLDEST_OLLAMA))
            raise UserError(f"This Ollama may cut long reports. Upgrade it to {oldest} or later.")
        refuse_cloud(model, shown := fetch("/api/show", {"model": model}))
        if not (tag or shown):
            raise UserError(f"Ollama has no model {model}. `ollama list` shows those that it has.")
        return Ollama(model, _text(tag.get("digest") or shown.get("modified_at")))
    served = _entries(fetch("/v1/models", None).get("data"))
    # llama-server answers with its one model, whatever the name.
    own = _first([each for each in served if each.get("id") == model or len(served) == 1])
    if own.get("owned_by") == "library":
        raise _hidden_ollama()
    file = PureWindowsPath(_text(own.get("root") or own.get("id"))).name  # splits at / and \
    return OpenAI(model, f"{file} {_mapping(own.get('meta')).get('size', '')}".strip())


def _hidden_ollama() -> UserError:
    return UserError(
        "The server is Ollama, but only its /v1 paths can be reached. There it cuts long reports "
        "and does not show whether a model is in a cloud. Give a URL that also serves /api."
    )


def _chat(model: str, prompt: Prompt) -> Body:
    messages = [{"role": "user", "content": prompt.message}]
    return {"model": model, "messages": messages, "stream": False}


def _most_tokens(prompt: Prompt) -> int:
    return SPARE_TOKENS + max(len(answer.encode()) for answer in prompt.answers)


def _mapping(value: object) -> Body:
    return value if isinstance(value, dict) else {}


def _entries(value: object) -> list[Body]:
    return list(map(_mapping, value)) if isinstance(value, list) else []


def _first(value: object) -> Body:
    return next(iter(_entries(value)), {})


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""
