"""The Inference page's element ids."""

from typing import Any

ROOT = "inference"
CONNECT = "inference-connect"
RUN_LOCALLY = "inference-run-locally"
DISCONNECT = "inference-disconnect"
LIGHT = "inference-light"
LIGHT_STATE = "inference-light-state"
LIGHT_POLL = "inference-light-poll"
MODEL_LIST = "inference-model-list"
MODEL_CHANGED = "inference-model-changed"
MODEL_CHOICE = "inference-model-choice"

CONVERSATION = "inference-conversation"
CHAT_POLL = "inference-chat-poll"
CHAT_RUNNING = "inference-chat-running"
CHAT_TITLES = "inference-chat-titles"
CHAT_NEW = "inference-chat-new"
CHAT_DELETE = "inference-chat-delete"
CHAT_CONFIRM = "inference-chat-confirm"
CHAT_SYSTEM = "inference-chat-system"
CHAT_HISTORY = "inference-chat-history"
CHAT_LIVE = "inference-chat-live"
CHAT_EDITING = "inference-chat-editing"
CHAT_EDIT_NOTE = "inference-chat-edit-note"
CHAT_CANCEL_EDIT = "inference-chat-cancel-edit"
CHAT_MESSAGE = "inference-chat-message"
CHAT_SEND = "inference-chat-send"
CHAT_STOP = "inference-chat-stop"

ROW = "inference-row"
ROW_NOTE = "inference-row-note"
FIELDS = "inference-fields"
NEW_FIELD = "inference-new-field"
ADD_FIELD = "inference-add-field"
EXAMPLES = "inference-examples"
ADD_EXAMPLE = "inference-add-example"
COPY_RETRIEVED = "inference-copy-retrieved"
PREVIEW = "inference-preview"

RUN = "inference-run"
STOP = "inference-stop"
TRIAL = "inference-trial"
TRIAL_POLL = "inference-trial-poll"
TRIAL_RUNNING = "inference-trial-running"
RESULTS = "inference-results"
EARLIER = "inference-earlier"

RUNS = "inference-runs"
RUN_SUMMARY = "inference-run-summary"
RUN_LINKS = "inference-run-links"

SETTING = "inference-setting"
FIELD = "inference-field"
EXAMPLE = "inference-example"
REMOVE_EXAMPLE = "inference-remove-example"


def setting(key: Any) -> dict[str, Any]:
    """An input of the form. `key` is the config key, where the input stands for one."""
    return {"type": SETTING, "key": key}


def field(name: Any) -> dict[str, Any]:
    return {"type": FIELD, "name": name}


def example(index: Any, name: Any) -> dict[str, Any]:
    return {"type": EXAMPLE, "index": index, "name": name}


def remove_example(index: Any) -> dict[str, Any]:
    return {"type": REMOVE_EXAMPLE, "index": index}
