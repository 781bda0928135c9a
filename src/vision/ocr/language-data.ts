import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { gunzipSync } from 'node:zlib'
import { CuaError } from '../../core/errors.ts'

const SYSTEM_DIRECTORIES = ['/usr/share/tesseract-ocr/5/tessdata', '/usr/share/tessdata']

/** Returns the path of the Tesseract model for `language`, from an npm package or else a system package. */
export function findLanguageData(language: string): string {
  if (!/^[a-z]{3}(_[a-z]+)*$/.test(language)) {
    throw new CuaError(
      `${JSON.stringify(language)} is not a Tesseract language code. Use a code such as "eng", "deu" or "chi_sim".`,
    )
  }
  const packageDirectories = [import.meta.filename, path.resolve('package.json')].flatMap(
    (importer) => createRequire(importer).resolve.paths('@tesseract.js-data/eng') ?? [],
  )
  const filePath = [
    ...packageDirectories.map((directory) =>
      path.join(directory, '@tesseract.js-data', language, '4.0.0_best_int', `${language}.traineddata.gz`),
    ),
    ...SYSTEM_DIRECTORIES.map((directory) => path.join(directory, `${language}.traineddata`)),
  ].find((candidate) => existsSync(candidate))
  if (filePath) return filePath
  throw new CuaError(
    `No text recognition model is installed for the language "${language}". Run \`npm install --save-dev ` +
      `@tesseract.js-data/${language}\`, or install the system package tesseract-ocr-${language.replaceAll('_', '-')}.`,
  )
}

export function readLanguageData(language: string): Buffer {
  const filePath = findLanguageData(language)
  return filePath.endsWith('.gz') ? gunzipSync(readFileSync(filePath)) : readFileSync(filePath)
}
