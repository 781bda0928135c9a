/**
 * The process that holds nut-js, which exits without warning on a fault. Its one argument is nut-js's path.
 * It calls nut-js's providers directly, below the layer that sleeps after every key and click.
 */
import { createRequire } from 'node:module'
import type * as Nut from '@nut-tree-fork/nut-js'
import { getErrorMessage } from '../../../core/errors.ts'
import { getColours, PIXEL_BYTES } from '../../../core/frame.ts'
import { listNutWindows } from './nut-windows.ts'
import type { HostResponse, HostCommands, Request } from './protocol.ts'
import { listMissingPermissions } from './requirements.ts'

const nut: typeof Nut = createRequire(import.meta.url)(process.argv[2]!)
const providers = nut.providerRegistry
const [mouse, keyboard, screen] = [providers.getMouse(), providers.getKeyboard(), providers.getScreen()]
mouse.setMouseDelay(0)
keyboard.setKeyboardDelay(0)

/** One notch of the wheel, in what each system counts: pixels on macOS, and 120ths of a notch on Windows. */
const SCROLL_UNITS_PER_NOTCH = process.platform === 'darwin' ? 40 : process.platform === 'win32' ? 120 : 1

/** The release function of each pressed key and button. */
const releaseCallbacks = new Map<string, () => Promise<unknown>>()
let lastPixels: Buffer | undefined

async function setPressed(
  name: string,
  down: boolean,
  press: () => Promise<unknown>,
  release: () => Promise<unknown>,
) {
  if (down) releaseCallbacks.set(name, release)
  else releaseCallbacks.delete(name)
  await (down ? press() : release())
}

const commands: HostCommands = {
  listMissingPermissions: async () => listMissingPermissions(process.argv[2]!),
  size: async () => ({ width: await screen.screenWidth(), height: await screen.screenHeight() }),
  async grab() {
    const { width, height, byteWidth, data: padded } = await screen.grabScreen()
    const rowBytes = width * PIXEL_BYTES
    const data = Buffer.allocUnsafeSlow(rowBytes * height)
    for (let y = 0; y < height; y++) padded.copy(data, y * rowBytes, y * byteWidth, y * byteWidth + rowBytes)
    const colours = getColours(data)
    for (let index = 0; index < colours.length; index++) colours[index]! &= 0xff_ffff
    if (lastPixels?.equals(data)) return undefined
    lastPixels = data
    return { width, height, data }
  },
  pointer: () => mouse.currentMousePosition().then(({ x, y }) => ({ x, y })),
  move: ({ x, y }) => mouse.setMousePosition(new nut.Point(x, y)),
  button: (name, down) =>
    setPressed(
      name,
      down,
      () => mouse.pressButton(nut.Button[name]),
      () => mouse.releaseButton(nut.Button[name]),
    ),
  doubleClick: () => mouse.doubleClick(nut.Button.LEFT),
  scroll: (direction) => mouse[`scroll${direction}`](SCROLL_UNITS_PER_NOTCH),
  key(name, down) {
    const key: Nut.Key = Reflect.get(nut.Key, name)
    return setPressed(
      name,
      down,
      () => keyboard.pressKey(key),
      () => keyboard.releaseKey(key),
    )
  },
  type: (text) => keyboard.type(text),
  async swapClipboard(text) {
    const old = await nut.clipboard.getContent().catch(() => '')
    await nut.clipboard.setContent(text)
    return old
  },
  windows: () => listNutWindows(providers.getWindow()),
}

async function handleRequest({ id, method, args }: Request): Promise<HostResponse> {
  try {
    return { id, value: await Reflect.apply(commands[method], commands, args) }
  } catch (error) {
    return { id, error: getErrorMessage(error) }
  }
}

process.on('message', (request: Request) => {
  void handleRequest(request).then((reply) => process.send?.(reply, undefined, undefined, () => {}))
})
// Ctrl+C reaches this process too. It stays until the channel closes, so that it leaves nothing pressed.
process.on('SIGINT', () => {})
process.on('disconnect', () => {
  void Promise.allSettled(Array.from(releaseCallbacks.values(), (release) => release())).then(() =>
    process.exit(0),
  )
})
