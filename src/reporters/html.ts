import { createHash, randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { mkdir, rename, rm, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import type { ReportData } from './report-data.ts'

/** Vite builds the viewer into dist/. This URL resolves to it from both src/ and dist/. */
const VIEWER_DIRECTORY = new URL('../../dist/reporters/ui/', import.meta.url)
const MIN_CHUNK_LENGTH = 2 ** 20

/** The report as one page that needs no server and no network. */
export function renderReport(data: ReportData): string {
  return [...renderPageChunks(data, false)].join('')
}

/** The report page with a subscription to the live server's events. */
export function renderLivePage(data: ReportData): string {
  return [...renderPageChunks(data, true)].join('')
}

/** Replaces `file` atomically, so that a reader never sees a partial report. */
export async function writeReport(data: ReportData, file: string): Promise<void> {
  const temporaryFile = `${file}.${randomUUID()}.tmp`
  await mkdir(dirname(file), { recursive: true })
  try {
    await writeFile(temporaryFile, renderPageChunks(data, false))
    await rename(temporaryFile, file)
  } finally {
    await rm(temporaryFile, { force: true })
  }
}

/** Yields the images a few at a time, so that writing a report never holds all of them in memory. */
function* renderPageChunks({ images, ...run }: ReportData, isLive: boolean): Generator<string> {
  const script = readFileSync(new URL('viewer.js', VIEWER_DIRECTORY), 'utf8').replaceAll(
    /<(?=\/script|!--)/gi,
    '\\x3c',
  )
  const style = readFileSync(new URL('viewer.css', VIEWER_DIRECTORY), 'utf8')
  const policy = [
    "default-src 'none'",
    `script-src ${toCspHash(script)}`,
    `style-src ${toCspHash(style)}`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    ...(isLive ? ["connect-src 'self'"] : []),
  ]
  let chunk = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>vitest-cua report</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body${isLive ? ' data-live' : ''}>
<noscript>This report needs JavaScript. Download the file and open it in a browser.</noscript>
<div id="app"></div>
<script type="application/json" id="run">${toEmbeddedJson(run)}</script>
<script type="application/json" id="images">{`
  for (const [index, name] of Object.keys(images).entries()) {
    chunk += `${index > 0 ? ',' : ''}${toEmbeddedJson(name)}:${toEmbeddedJson(images[name])}`
    if (chunk.length < MIN_CHUNK_LENGTH) continue
    yield chunk
    chunk = ''
  }
  yield `${chunk}}</script>
<script>${script}</script>
</body>
</html>
`
}

function toCspHash(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`
}

/** Escapes `<`, so that no string value can close the enclosing script element. */
function toEmbeddedJson(value: unknown): string {
  return JSON.stringify(value).replaceAll('<', '\\u003c')
}
