import type { Size } from '../../../core/geometry.ts'

interface WindowProvider {
  getWindows(): Promise<number[]>
  getWindowTitle(id: number): Promise<string>
  getWindowRegion(id: number): Promise<Size>
}

/**
 * On Windows, nut-js also lists hidden helper windows and has no visibility query, so a window must have a title
 * and a non-empty rectangle.
 */
export async function listNutWindows(
  provider: WindowProvider,
  platform: string = process.platform,
): Promise<{ id: number; title: string }[]> {
  const windows = []
  for (const id of await provider.getWindows()) {
    const title = await provider.getWindowTitle(id).catch(() => '')
    if (platform === 'win32') {
      const size = title && (await provider.getWindowRegion(id).catch(() => undefined))
      if (!size || size.width <= 0 || size.height <= 0) continue
    }
    windows.push({ id, title })
  }
  return windows
}
