# Qwen, SmolLM and others.
system_begin: "<|im_start|>system\n"
system_end: "<|im_end|>\n"
user_begin: "<|im_start|>user\n"
user_end: "<|im_end|>\n"
assistant_begin: "<|im_start|>assistant\n"
assistant_end: "<|im_end|>\n"
stop_phrases: ["<|im_end|>"]
