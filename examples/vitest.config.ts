import { defineConfig } from 'vitest/config'
import { cua } from 'vitest-cua/plugin'

export default defineConfig({ plugins: [cua()] })
