import { defineConfig } from 'vite'

export default defineConfig({
  root: import.meta.dirname,
  logLevel: 'warn',
  oxc: { jsx: { runtime: 'automatic', importSource: 'preact' } },
  build: {
    outDir: '../../../dist/reporters/ui',
    emptyOutDir: false,
    target: 'es2024',
    // Older targets would rewrite light-dark() into a form that the theme button can't switch.
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    license: { fileName: 'LICENSES.md' },
    lib: {
      entry: 'main.tsx',
      name: 'viewer',
      formats: ['iife'],
      fileName: () => 'viewer.js',
      cssFileName: 'viewer',
    },
  },
})
