import { createChangedCase } from './changes.ts'
import type { Change } from './invoice.ts'
import { TOOLKITS } from './invoice.ts'

const createTotalChange = (text: string): Change => ({ on: 'calculated', set: { total: { text } } })
const createBannerChange = (banner: { text: string; fg?: string }): Change => ({
  on: 'saved',
  set: { banner },
  scene: 'ids',
})
const failure = { banner: { text: 'Could not save', bg: '#fee2e2' } }
const popup = { dialog: { hidden: false, text: 'Your trial has ended' } }

export const FAULTS = {
  'one digit': createTotalChange('Total 103.00'),
  'a comma for a point': createTotalChange('Total 108,00'),
  'one letter at the start': { on: 'start', set: { 'units-label': { text: 'Unlts' } } },
  'a pale red banner': { on: 'saved', set: { banner: { bg: '#fee2e2' } } },
  'a lost keystroke': { on: 'typed Ada Loelace', key: { in: 'customer', from: 'v', to: '' } },
  'an extra l at the caret': { on: 'typed Net 30l', key: { in: 'note', from: '0', to: '0l' } },
  'swapped buttons': { on: 'calculated', set: { save: { x: 280 }, discard: { x: 144 } } },
  'a dead button': { on: 'pressed calculate', dead: 'calculate' },
  'a dead last button': { on: 'pressed save', dead: 'save' },
  'an unexpected popup': { on: 'pressed express', set: popup },
  'a wrong toast': { on: 'calculated', set: { toast: { text: 'Prices are out of date' } }, scene: 'toast' },
  'success, then an error within the hold': { on: 'saved', after: 100, set: failure },
  'a crash': { on: 'pressed calculate', crash: true },
  'a crash within the hold': { on: 'saved', after: 100, crash: true },
  'a fault after the last action': { on: 'saved', set: { banner: { text: 'Saved invoice 1043' } } },
  'a fault beside a spinner': { ...createTotalChange('Total 108.08'), scene: 'syncing' },
  'a fault after a spinner': { ...createTotalChange('Total 103.00'), scene: 'spinner' },
  'a fault after a progress bar': { on: 'saved', set: failure, scene: 'progress' },
  'a fault in a banner that fades in': {
    on: 'saved',
    set: { banner: { text: 'Saved invoice 1043' } },
    scene: 'fade',
  },
  'a fault beside an ignored area': {
    on: 'calculated',
    set: { number: { text: 'No. 1043' } },
    scene: 'clock',
  },
  'an undefined id': createBannerChange({ text: 'Saved undefined for 108.00' }),
  'a wrong digit after a longer id': createBannerChange({ text: 'Saved INV-9935770 for 103.00' }),
  'red text around another id': createBannerChange({ text: 'Saved INV-77 for 108.00', fg: '#b91c1c' }),
  'a message that disappears again': {
    on: 'calculated',
    duration: 3000,
    set: { toast: { hidden: false, text: 'Error: sync failed' } },
  },
} satisfies Record<string, Change>

/** Every fault in every toolkit. */
export const REGRESSIONS = Object.entries<Change>(FAULTS).flatMap(([label, change]) =>
  TOOLKITS.map((toolkit) => createChangedCase(toolkit, label, change)),
)
