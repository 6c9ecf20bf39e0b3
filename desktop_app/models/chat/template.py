"""Tokenizes chat prompts so that request text cannot produce the template's control tokens."""

import re

import jinja2
import llama_cpp
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from desktop_app.models.chat.protocol import ChatMessages

_REQUEST_PLACEHOLDER = "LEAFMARK-REQUEST"
# Used when the GGUF file has no chat template.
_FALLBACK_TEMPLATE = (
    "{% for m in messages %}### {{ m.role }}:\n{{ m.content }}\n\n{% endfor %}### assistant:\n"
)
# Turn delimiters of common templates. Some vocabularies encode them as ordinary text.
_TURN_MARKER = re.compile(r"<[^\s<>]+>|\[/?[A-Z_]+\]|###|\b(?:USER|ASSISTANT|User|Assistant|Human):")
_SPECIAL_TOKEN_ATTRIBUTES = llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED


def render_prompt_frame(
    template: str | None, prompt_prefix: ChatMessages, bos: str, eos: str
) -> tuple[str, str]:
    """Return the prompt text before and after a request, with thinking disabled."""
    formatter = Jinja2ChatFormatter(template or _FALLBACK_TEMPLATE, eos_token=eos, bos_token=bos)

    def render_messages(messages: ChatMessages) -> str:
        return formatter(messages=messages, enable_thinking=False).prompt

    system, first, *rest = [*prompt_prefix, {"role": "user", "content": _REQUEST_PLACEHOLDER}]
    try:
        prompt = render_messages([system, first, *rest])
    except ValueError, jinja2.TemplateError:
        prompt = ""
    if system["content"] not in prompt:  # some templates reject or drop a system message
        prompt = render_messages(
            [{"role": "user", "content": f"{system['content']}\n\n{first['content']}"}, *rest]
        )
    prefix, suffix = prompt.split(_REQUEST_PLACEHOLDER)
    if suffix.rstrip().endswith("<think>"):  # the template ignores `enable_thinking`
        suffix += "\n</think>\n\n"
    return prefix, suffix


class ChatTemplate:
    def __init__(self, model: llama_cpp.Llama, prompt_prefix: ChatMessages) -> None:
        self._model = model
        self.vocabulary = llama_cpp.llama_model_get_vocab(model.model)
        bos, eos = (self._get_token_text(token) for token in (model.token_bos(), model.token_eos()))
        prefix, suffix = render_prompt_frame(
            model.metadata.get("tokenizer.chat_template"), prompt_prefix, bos, eos
        )
        self._markers = set(_TURN_MARKER.findall(prefix + suffix))
        self.prefix_tokens = model.tokenize(
            prefix.encode(), add_bos=not (bos and prefix.startswith(bos)), special=True
        )
        self.suffix_tokens = model.tokenize(suffix.encode(), add_bos=False, special=True)

    def tokenize_prompt(self, request: str) -> list[int]:
        return self.prefix_tokens + self.tokenize_text(request) + self.suffix_tokens

    def tokenize_text(self, text: str) -> list[int]:
        """Return the tokens of `text`, with turn markers and special tokens split into ordinary tokens."""
        text = _TURN_MARKER.sub(
            lambda match: f"{match[0][0]} {match[0][1:]}" if match[0] in self._markers else match[0], text
        )
        return self._tokenize_without_special(text)

    def _tokenize_without_special(self, text: str) -> list[int]:
        tokens = []
        for token in self._model.tokenize(text.encode(errors="replace"), add_bos=False, special=False):
            # llama.cpp still recognises user-defined tokens here, such as Qwen's <think>.
            is_special = llama_cpp.llama_vocab_get_attr(self.vocabulary, token) & _SPECIAL_TOKEN_ATTRIBUTES
            token_text = self._get_token_text(token) if is_special else ""
            if len(token_text.strip()) > 1:
                tokens += self._tokenize_without_special(token_text[0]) + self._tokenize_without_special(
                    token_text[1:]
                )
            else:
                tokens.append(token)
        return tokens

    def _get_token_text(self, token: int) -> str:
        return llama_cpp.llama_vocab_get_text(self.vocabulary, token).decode() if token >= 0 else ""
