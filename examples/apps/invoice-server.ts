import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

/** Serves invoice.html on loopback, and keeps what the page saves. */
export async function serveInvoicePage() {
  const page = await readFile(new URL('invoice.html', import.meta.url))
  const saved: unknown[] = []
  const server = createServer((request, response) => {
    if (request.method !== 'POST') return void response.setHeader('content-type', 'text/html').end(page)
    json(request).then(
      (invoice) => response.end(String(saved.push(invoice))),
      () => response.writeHead(400).end(),
    )
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const address = server.address()
  return {
    url: `http://127.0.0.1:${typeof address === 'object' ? address?.port : address}/`,
    saved,
    close: () => server.close().closeAllConnections(),
  }
}
