import { createCipheriv } from 'node:crypto'
import { once } from 'node:events'
import { connect } from 'node:net'

/** A minimal VNC client (RFC 6143) that authenticates and sends clicks. */
export async function connectVnc(port: number, password: string) {
  const socket = connect(port, '127.0.0.1')
  const readBytes = async (length: number): Promise<Buffer> => {
    for (;;) {
      const bytes: Buffer | null = socket.read(length)
      if (bytes) return bytes
      await once(socket, 'readable')
    }
  }
  socket.write(await readBytes(12))
  const securityTypes = [...(await readBytes((await readBytes(1)).readUInt8()))]
  socket.write(Buffer.of(2))
  // The key is the password with each byte's bits reversed. Triple DES with one key is plain DES.
  const key = Buffer.from(password).map((byte) =>
    parseInt(byte.toString(2).padStart(8, '0').split('').toReversed().join(''), 2),
  )
  socket.write(createCipheriv('des-ede3', Buffer.concat([key, key, key]), null).update(await readBytes(16)))
  if ((await readBytes(4)).readUInt32BE() !== 0) {
    socket.destroy()
    throw new Error('The password was refused.')
  }
  socket.write(Buffer.of(1))
  const serverInit = await readBytes(24)
  await readBytes(serverInit.readUInt32BE(20))

  return {
    securityTypes,
    size: { width: serverInit.readUInt16BE(0), height: serverInit.readUInt16BE(2) },
    /** Resolves once the server has answered a later request for a pixel, and so has read the click. */
    async click(x: number, y: number): Promise<void> {
      for (const buttons of [0, 1, 0]) socket.write(Buffer.of(5, buttons, x >> 8, x, y >> 8, y))
      socket.write(Buffer.of(3, 0, 0, 0, 0, 0, 0, 1, 0, 1))
      await readBytes(4)
    },
    [Symbol.dispose]: () => void socket.destroy(),
  }
}
