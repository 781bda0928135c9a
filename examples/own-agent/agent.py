"""An agent that knows nothing of vitest-cua. It sends input with xdotool, looks with scrot, and never sleeps."""

import base64
import subprocess
import sys
import tempfile
from pathlib import Path

import anthropic


def screenshot():
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "screen.png"
        subprocess.run(["scrot", "--silent", file], check=True)
        data = base64.b64encode(file.read_bytes()).decode()
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}


def xdotool(*words):
    subprocess.run(["xdotool", *map(str, words)], check=True)
    return {"type": "text", "text": "OK"}


ACTIONS = {
    "screenshot": lambda _: screenshot(),
    "left_click": lambda given: xdotool("mousemove", *given["coordinate"], "click", 1),
    "type": lambda given: xdotool("type", "--", given["text"]),
    "key": lambda given: xdotool("key", "--", given["text"]),
}


def answer(call):
    result = {"type": "tool_result", "tool_use_id": call.id, "toolset_name": "computer"}
    if call.name in ACTIONS:
        return {**result, "content": [ACTIONS[call.name](call.input)]}
    return {**result, "is_error": True, "content": f"Only these work here: {', '.join(ACTIONS)}."}


client = anthropic.Anthropic()
messages = [{"role": "user", "content": sys.argv[1]}]
while True:
    with client.messages.stream(
        model="claude-sonnet-5-6",
        max_tokens=16000,
        tools=[{"type": "computer_toolset_20260801"}],
        messages=messages,
    ) as stream:
        reply = stream.get_final_message()
    if reply.stop_reason != "tool_use":
        break
    results = [answer(block) for block in reply.content if block.type == "tool_use"]
    messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]

print("".join(block.text for block in reply.content if block.type == "text"))
