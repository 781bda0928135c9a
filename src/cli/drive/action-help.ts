/** The reference of actions, for `drive --help` and the MCP tool description. */
export const ACTION_HELP = `  {"action": "left_click", "coordinate": [x, y]}   also right_click, middle_click, double_click,
                                                   triple_click and mouse_move
  {"action": "left_click", "target": "Save"}       "target" is text on the screen, in place of "coordinate",
                                                   or {"text": "Edit", "near": "Ada", "index": 0}
  {"action": "type", "text": "Ada {{password}}"}   a placeholder is replaced by its value
  {"action": "key", "text": "ctrl+s"}              X11 key names, such as Return, Tab and Escape
  {"action": "scroll", "coordinate": [x, y], "scroll_direction": "down", "scroll_amount": 3}
  {"action": "left_click_drag", "start_coordinate": [x, y], "coordinate": [x, y]}
  {"action": "wait", "duration": 2}                in seconds
  {"action": "zoom", "region": [x0, y0, x1, y1]}
  {"action": "screenshot"}
  {"tool": "bash", "input": {"command": "ls"}}     a tool that the task lists`
