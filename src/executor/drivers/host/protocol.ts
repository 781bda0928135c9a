import type { Point, Size } from '../../../core/geometry.ts'

/** What the child process that holds nut-js can do. Points are the system's, which a HiDPI screen scales up. */
export interface HostCommands {
  /** The names of the macOS permissions that are not granted. */
  listMissingPermissions(): Promise<string[]>
  size(): Promise<Size>
  /** The main screen in physical pixels, in a frame's format; nothing if it is as in the last answer. */
  grab(): Promise<(Size & { data: Uint8Array }) | undefined>
  pointer(): Promise<Point>
  move(to: Point): Promise<void>
  button(button: 'LEFT' | 'MIDDLE' | 'RIGHT', down: boolean): Promise<void>
  doubleClick(): Promise<void>
  scroll(direction: 'Up' | 'Down' | 'Left' | 'Right'): Promise<void>
  /** Takes a member name of nut-js's `Key`. */
  key(name: string, down: boolean): Promise<void>
  type(text: string): Promise<void>
  /** Puts text on the clipboard, and returns the text that was there. */
  swapClipboard(text: string): Promise<string>
  windows(): Promise<{ id: number; title: string }[]>
}

export interface Request {
  id: number
  method: keyof HostCommands
  args: unknown[]
}

export interface HostResponse {
  id: number
  value?: unknown
  error?: string
}
