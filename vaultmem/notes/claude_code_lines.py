"""What one line of a Claude Code transcript says, and who said it."""

import re

from vaultmem.notes.chats import Record
from vaultmem.text.messages import content_text

_NOT_SPOKEN = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_SCRIPTS = ("sdk-", "claude-code-github-action")
_RECORDED_COMMAND = r"(?s)\s*<command-(?:name|message)>.*?<command-args>(.*)</command-args>"
_TYPED_COMMAND = r"(?s)/[\w:-]+(?:\s+(.*))?"
_SETTING = r"(?s)[!-~]*|--?\w.*"  # one word, or options
# Older versions record the words of a refusal only inside this message to the model.
_REFUSAL = (
    r"(?s)The user doesn't want to proceed with this tool use\..{0,200}?"
    r"(?:the user said|reason for the rejection):\s*(.*?)(?:\s*Note: The user's next message.*)?"
)


def is_prompt(line: Record) -> bool:
    """Whether the line opens an exchange, as a message or a command does and a tool's result does not."""
    if line.get("type") != "user" or any(line.get(flag) for flag in _NOT_SPOKEN):
        return False
    return not _tool_results(line)


def is_scripted(line: Record) -> bool:
    """Whether a program sent the prompt. An editor built on the SDK marks what a person typed."""
    return str(line.get("entrypoint")).startswith(_SCRIPTS) and _origin(line) != "human"


def is_mid_turn(line: Record) -> bool:
    """Whether the line hands over a message that came while Claude was working."""
    return line.get("type") == "attachment" and line["attachment"].get("type") == "queued_command"


def sent_text(line: Record) -> str:
    """The text of a message, whoever or whatever sent it."""
    if is_mid_turn(line):
        return content_text(line["attachment"]["prompt"])
    return content_text(line["message"]["content"])


def spoken_text(line: Record) -> str:
    """What the person or Claude said in a message; empty if neither did."""
    if any(line.get(flag) for flag in _NOT_SPOKEN):
        return ""
    text = sent_text(line)
    if line["type"] == "assistant":
        return text
    if is_mid_turn(line):
        fields = line["attachment"]
        is_typed = _is_from_person(fields) and fields.get("commandMode", "prompt") == "prompt"
        return queued_text(text) if is_typed else ""
    if not _is_from_person(line):
        return ""
    command = re.match(_RECORDED_COMMAND, text)
    if command:
        return _arguments(command[1])
    return "\n\n".join([*refusals(line), text])


def queued_text(text: str) -> str:
    """The words of a message in the queue, where a slash command still stands as it was typed."""
    command = re.fullmatch(_TYPED_COMMAND, text.strip())
    if command:
        return _arguments(command[1] or "")
    return text


def refusals(line: Record) -> list[str]:
    """What the person typed when refusing a tool."""
    if line["type"] != "user" or line.get("feedbackTyped") is False:
        return []
    if isinstance(line.get("userFeedback"), str):
        return [line["userFeedback"]]
    decision = line.get("permissionDecision")
    if isinstance(decision, dict) and decision.get("decision") == "accept":  # the tool ran, so this is its output
        return []
    words = []
    for result in _tool_results(line):
        refusal = re.fullmatch(_REFUSAL, content_text(result.get("content")))
        if refusal and result.get("is_error") and refusal[1] not in words:
            words.append(refusal[1])
    return words


def _arguments(text: str) -> str:
    """Empty for a setting, as in `/model opus`, so that a "forget that" reaches past it."""
    if re.fullmatch(_SETTING, text.strip()):
        return ""
    return text


def _tool_results(line: Record) -> list[Record]:
    content = line["message"]["content"]
    if not isinstance(content, list):
        return []
    return [block for block in content if isinstance(block, dict) and block.get("type") == "tool_result"]


def _is_from_person(fields: Record) -> bool:
    return not fields.get("isMeta") and _origin(fields) in (None, "human")


def _origin(fields: Record) -> object:
    origin = fields.get("origin")
    return origin.get("kind") if isinstance(origin, dict) else origin
