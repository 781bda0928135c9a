import { pathToFileURL } from 'node:url'
import { openInBrowser } from '../core/open-browser.ts'

/** Prints the page's URL, and opens it if a browser is available. */
export async function openPage(file: string, hash = ''): Promise<void> {
  const url = pathToFileURL(file).href + hash
  console.log(url)
  // Platform openers convert a file URL to a path and drop the fragment, so they open a redirect page instead.
  await openInBrowser(url, hash ? `${file}.open.html` : undefined)
}
