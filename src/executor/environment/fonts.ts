import { existsSync, mkdirSync, readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

const PINNED_FONT_DIRECTORY = fileURLToPath(new URL('../../../assets/fonts', import.meta.url))

/**
 * Fonts for the glyphs that DejaVu lacks. The list is closed, since Qt, Tk and LibreOffice pick among all the
 * fonts that they can see by name, past fontconfig's rules.
 */
const FALLBACK_DIRECTORIES = [
  '/usr/share/fonts/opentype/noto',
  '/usr/share/fonts/truetype/noto',
  '/usr/share/fonts/truetype/wqy',
]
const REJECTED_NOTO_PREFIXES = [
  'NotoSans-',
  'NotoSerif-',
  'NotoSansMono-',
  'NotoMono-',
  'NotoSansDisplay-',
  'NotoSerifDisplay-',
]

const FONT_ALIASES = {
  'DejaVu Sans': ['sans-serif', 'sans', 'system-ui', 'Arial', 'Helvetica', 'Liberation Sans'],
  'DejaVu Sans Mono': ['monospace', 'mono', 'Courier', 'Courier New', 'fixed', 'Liberation Mono', 'Consolas'],
  'DejaVu Serif': ['serif', 'Times', 'Times New Roman', 'Liberation Serif'],
}

/** The directories that fontconfig needs, each with its host path and its path for confined apps. */
export function getFontDirectories(): Record<'fonts' | 'cache', { real: string; confined: string }> {
  const cache = path.join(
    process.env.XDG_CACHE_HOME || path.join(homedir(), '.cache'),
    'vitest-cua/fontconfig',
  )
  try {
    mkdirSync(cache, { recursive: true })
  } catch {
    // fontconfig goes on to the cache in the private home, at the cost of a scan for each test.
  }
  return {
    fonts: { real: PINNED_FONT_DIRECTORY, confined: '/run/cua/fonts' },
    cache: { real: cache, confined: '/run/cua/font-cache' },
  }
}

export function getFontNames(): string[] {
  const fallbacks = FALLBACK_DIRECTORIES.filter((directory) => existsSync(directory)).flatMap((directory) =>
    readdirSync(directory),
  )
  // One name for each family of files keeps the list short where all of Noto is installed.
  const families = fallbacks.map((file) => /^(Noto\w*?(CJK|Emoji)|Noto|wqy-\w+)/.exec(file)?.[0] ?? file)
  return ['DejaVu 2.37', ...new Set(families.toSorted())]
}

const escapeXml = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')

/** A whole fontconfig configuration, which takes nothing from the system's. */
export function buildFontConfig(fonts: string, cache: string): string {
  const aliases = Object.entries(FONT_ALIASES).flatMap(([family, names]) =>
    names.map(
      (name) =>
        `<alias binding="same"><family>${name}</family><prefer><family>${family}</family></prefer></alias>`,
    ),
  )
  return `<?xml version="1.0"?>
<fontconfig>
${[fonts, ...FALLBACK_DIRECTORIES].map((directory) => `<dir>${escapeXml(directory)}</dir>`).join('\n')}
<cachedir>${escapeXml(cache)}</cachedir>
<cachedir prefix="xdg">fontconfig</cachedir>
<selectfont><rejectfont>${REJECTED_NOTO_PREFIXES.map((name) => `<glob>/usr/share/fonts/truetype/noto/${name}*</glob>`).join('')}</rejectfont></selectfont>
${aliases.join('\n')}
<match target="pattern">
  <edit name="family" mode="append_last" binding="strong"><string>DejaVu Sans</string></edit>
</match>
<match target="font">
  <edit name="antialias" mode="assign"><bool>true</bool></edit>
  <edit name="hinting" mode="assign"><bool>false</bool></edit>
  <edit name="hintstyle" mode="assign"><const>hintnone</const></edit>
  <edit name="autohint" mode="assign"><bool>false</bool></edit>
  <edit name="rgba" mode="assign"><const>none</const></edit>
</match>
<match target="font">
  <test name="slant"><const>roman</const></test>
  <test target="pattern" name="slant" compare="not_eq"><const>roman</const></test>
  <edit name="matrix" mode="assign">
    <times><name>matrix</name><matrix><double>1</double><double>0.2</double><double>0</double><double>1</double></matrix></times>
  </edit>
  <edit name="slant" mode="assign"><const>oblique</const></edit>
</match>
<!-- Colour emoji are bitmaps of one size. They need scaling, and cairo draws no bitmap while hinting is off. -->
<match target="font">
  <test name="outline"><bool>false</bool></test>
  <edit name="hinting" mode="assign"><bool>true</bool></edit>
  <edit name="hintstyle" mode="assign"><const>hintslight</const></edit>
  <edit name="pixelsizefixupfactor" mode="assign">
    <divide><name target="pattern">pixelsize</name><name target="font">pixelsize</name></divide>
  </edit>
  <edit name="matrix" mode="assign">
    <times><name>matrix</name><matrix>
      <name>pixelsizefixupfactor</name><double>0</double><double>0</double><name>pixelsizefixupfactor</name>
    </matrix></times>
  </edit>
  <edit name="size" mode="assign"><divide><name>size</name><name>pixelsizefixupfactor</name></divide></edit>
</match>
</fontconfig>
`
}
