import type { EventEmitter } from 'node:events'

// The `x11` package has no types. These describe the parts that we use, as its source has them.

/** Returning true tells the package that an error was handled. */
export type Callback<Reply> = (error: Error | null | undefined, reply: Reply) => boolean

export type XEvent =
  | { name: 'DamageNotify'; area: { x: number; y: number; w: number; h: number } }
  | { name: 'MapNotify'; wid: number; overrideRedirect: boolean }
  | { name: 'ConfigureNotify'; wid: number; wid1: number }
  | { name: 'ClientMessage'; data: number[] }
  | { name: 'MappingNotify' }
  | { name: 'PropertyNotify'; state: number }
  | ({ name: 'SelectionRequest' } & SelectionTransfer)
  | ({ name: 'SelectionNotify' } & SelectionTransfer)

type SelectionTransfer = Record<'time' | 'requestor' | 'selection' | 'target' | 'property', number>

type Area = [x: number, y: number, width: number, height: number]

/** A file in memory that the server maps, and we read. */
export interface Segment {
  fd: number
  buffer: Buffer
}

export interface Extensions {
  xtest: { FakeInput(type: number, detail: number, delay: number, root: number, x: number, y: number): void }
  res: {
    QueryClientIds(specs: { client: number; mask: number }[], done: Callback<{ value: number[] }[]>): void
  }
  damage: {
    Create(damage: number, drawable: number, level: number): void
    Subtract(damage: number, repair: number, parts: number): void
  }
  shm: {
    provider: {
      create(bytes: number): Segment
      sync(segment: Segment, offset: number, length: number): void
      destroy(segment: Segment): void
    } | null
    AttachFd(id: number, fd: number, readOnly: boolean, done: Callback<unknown>): void
    GetImage(
      ...args: [
        number,
        ...Area,
        planes: number,
        format: number,
        segment: number,
        offset: number,
        Callback<unknown>,
      ]
    ): void
  }
}

export interface Client extends EventEmitter {
  atoms: Record<string, number>
  stream?: { destroy(): void }
  QueryExtension(name: string, done: Callback<{ present: number }>): void
  require<Name extends keyof Extensions>(name: Name, done: Callback<Extensions[Name]>): void
  AllocID(): number
  InternAtom(onlyIfExists: boolean, name: string, done: Callback<number>): void
  GetProperty(
    ...args: [
      remove: 0,
      window: number,
      name: number,
      type: 0,
      offset: 0,
      length: number,
      Callback<{ type: number; data: Buffer; bytesAfter: number }>,
    ]
  ): void
  ChangeProperty(
    mode: 0,
    window: number,
    name: number,
    type: number,
    format: 8 | 32,
    data: string | Buffer | number[],
  ): void
  DeleteProperty(window: number, name: number): void
  SetSelectionOwner(owner: number, selection: number): void
  GetSelectionOwner(selection: number, done: Callback<number>): void
  ConvertSelection(requestor: number, selection: number, target: number, property: number): void
  SendEvent(destination: number, propagate: 0, eventMask: 0, event: XEvent): void
  ChangeWindowAttributes(window: number, values: { eventMask?: number; backgroundPixel?: number }): void
  GetWindowAttributes(window: number, done: Callback<{ mapState: number; overrideRedirect: number }>): void
  GetGeometry(
    window: number,
    done: Callback<{ xPos: number; yPos: number; width: number; height: number }>,
  ): void
  QueryTree(window: number, done: Callback<{ children: number[] }>): void
  ClearArea(...args: [window: number, ...Area, exposures: 0]): void
  CreateWindow(
    ...args: [
      window: number,
      parent: number,
      ...Area,
      border: 0,
      depth: 0,
      kind: 0,
      visual: 0,
      { eventMask: number },
    ]
  ): void
  ResizeWindow(window: number, width: number, height: number): void
  DestroyWindow(window: number): void
  UnmapWindow(window: number): void
  GetInputFocus(done: Callback<{ focus: number }>): void
  GetImage(
    ...args: [format: number, drawable: number, ...Area, planes: number, Callback<{ data: Buffer }>]
  ): void
  QueryPointer(window: number, done: Callback<{ rootX: number; rootY: number; keyMask: number }>): void
  GetKeyboardMapping(first: number, count: number, done: Callback<number[][]>): void
  ChangeKeyboardMapping(first: number, keysymsPerKey: number, keysyms: number[]): void
  ChangeKeyboardControl(values: { autoRepeatMode: 0 | 1 }): void
  SendClientMessage(to: number, about: number, type: number, format: 32, data: number[], mask: number): void
}

export interface Setup {
  client: Client
  min_keycode: number
  max_keycode: number
  screen: { root: number; pixel_width: number; pixel_height: number; root_depth: number }[]
}

export interface Cookie {
  name: string
  /** One character a byte. */
  data: string
}

export interface X11 {
  parseDisplay(display: string): { host: string; displayNum: string; screenNum: string | number }
  createClient(
    options: { display: string; auth?: Cookie; bufferRequests: boolean; disableBigRequests: boolean },
    done: (error: Error | undefined, setup: Setup) => void,
  ): Client
}

/** The event types that XTEST can fake. */
export const FAKE = { keyDown: 2, keyUp: 3, buttonDown: 4, buttonUp: 5, motion: 6 } as const

export const EVENT_MASK = {
  structureNotify: 1 << 17,
  substructureNotify: 1 << 19,
  substructureRedirect: 1 << 20,
  propertyChange: 1 << 22,
} as const
