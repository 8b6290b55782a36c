# The row's own chat, up to its last user message.
user: "{messages}"
