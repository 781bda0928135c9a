import { createRequire } from 'node:module'
import { CuaError } from '../../core/errors.ts'
import { rectFromEdges, type Rect } from '../../core/geometry.ts'
import { readLanguageData } from './language-data.ts'
import type { LineBitmap } from './line-bitmap.ts'

const LSTM_ENGINE_MODE = 1
/** Without dictionaries, a misspelt word on the screen is read as it is spelt. */
const CONFIGURATION = `load_system_dawg 0
load_freq_dawg 0
load_punc_dawg 0
load_number_dawg 0
load_bigram_dawg 0
load_unambig_dawg 0
tessedit_do_invert 0
tessedit_pageseg_mode 7
user_defined_dpi 300
`

interface TesseractApi {
  Init(dataPath: null, languages: string, engineMode: number, configurationPath: string): number
  /** Loads the file `/input`. */
  SetImageFile(exifOrientation: number, angle: number): number
  Recognize(monitor: null): number
  GetJSONText(): string
}

interface TesseractModule {
  FS: { writeFile(path: string, data: Uint8Array | string): void }
  TessBaseAPI: new () => TesseractApi
}

interface JsonSymbol {
  text: string
  confidence: number
  bbox: { x0: number; y0: number; x1: number; y1: number }
}

interface JsonPage {
  blocks: { paragraphs: { lines: { words: { symbols: JsonSymbol[] }[] }[] }[] }[]
}

export interface RecognizedSymbol {
  text: string
  rect: Rect
  confidence: number
}

/** Recognizes one line of dark text on white, and returns the symbols of each word. */
export type Recognizer = (image: LineBitmap) => RecognizedSymbol[][]

const recognizers = new Map<string, Promise<Recognizer>>()

export function loadRecognizer(languages: readonly string[]): Promise<Recognizer> {
  return recognizers.getOrInsertComputed(languages.join('+'), () => createRecognizer(languages))
}

async function createRecognizer(languages: readonly string[]): Promise<Recognizer> {
  const instantiate: (options: object) => Promise<TesseractModule> = createRequire(import.meta.filename)(
    'tesseract.js-core/tesseract-core-relaxedsimd-lstm.js',
  )
  const core = await instantiate({ print: () => {}, printErr: () => {} })
  for (const language of languages) core.FS.writeFile(`/${language}.traineddata`, readLanguageData(language))
  core.FS.writeFile('/configuration', CONFIGURATION)
  const api = new core.TessBaseAPI()
  if (api.Init(null, languages.join('+'), LSTM_ENGINE_MODE, '/configuration') !== 0)
    throw new CuaError(
      `Tesseract could not load the models for ${languages.join(', ')}. Reinstall their packages.`,
    )
  return ({ values, width, height }) => {
    core.FS.writeFile('/input', Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), values]))
    if (api.SetImageFile(1, 0) !== 0)
      throw new Error(`Tesseract rejected an image of ${width}x${height} pixels.`)
    api.Recognize(null)
    const page: JsonPage = JSON.parse(api.GetJSONText())
    return page.blocks
      .flatMap((block) => block.paragraphs.flatMap((paragraph) => paragraph.lines))
      .flatMap((line) =>
        line.words.map((word) => word.symbols.filter(({ text }) => text.trim()).map(convertSymbol)),
      )
      .filter((symbols) => symbols.length > 0)
  }
}

function convertSymbol({ text, confidence, bbox }: JsonSymbol): RecognizedSymbol {
  return { text, confidence: confidence / 100, rect: rectFromEdges(bbox.x0, bbox.y0, bbox.x1, bbox.y1) }
}
