/** The rows of a form: menus, labels, buttons, check boxes, entries, then a table's headings and its rows. */
export type FormStrings = string[][]

const parseRows = (...rows: string[]): FormStrings => rows.map((row) => row.split('|'))

/** The reader's thresholds were tuned on screens with these strings. */
export const TUNING_STRINGS = parseRows(
  'File|Edit|View|Tools|Help',
  'Total: 108.00|Total: 103.00|Service unavailable (error 503)|Plese recieve the pakage|Illinois, Iowa and Idaho|Zoë paid €12.50 at the café|Last sync: 2031-05-07 12:04:59|/home/user/my_notes.txt',
  'Save|Delete order|Next|Refresh',
  'Remember me|Wrap lines|Notify by e-mail',
  'ada@example.com|ORD-4821|qty = 5 * (2 + x)',
  'Order|Customer|Units|Price|Status',
  'ORD-9935770|Ada Lovelace|1|$97.50|shipped',
  'ORD-1001|Grace Hopper|0|-4.25|Pending',
  'A7f3-c01B|Will Turner|18|1,204.00|on hold',
  "INV/2030/11|O'Neil & Sons|7|15%|Final offer",
  '#60686|Yuki Tanaka|250|0.08|OK',
)

/** These were not used for tuning. */
export const HELD_OUT_STRINGS = parseRows(
  'Project|Build|Debug|Window|About',
  'Balance due: 6,380.19|3 of 41 jobs failed|Connection timed out after 30 s|Adress not fuond|Größe: 14 MB|Version 10.2.0-rc1|Are you sure?|https://example.org/a?b=1',
  'Apply|Remove all|Continue|Try again',
  'Use TLS|Show hidden files|Auto-update',
  'jo.king+qa@mail.test|0x5F3759DF|Flat 2b, Mill Lane',
  'Ticket|Owner|Age|Cost|Queue',
  'BUG-7718|Imelda Quill|9|£310.66|triage',
  'REQ-20|Renée Dubois|4|+0.5|Waiting',
  'e3b0c442|Vikram Jha|63|88.80|[none]',
  'Z_109|Li Wei|11|7:45 PM|In review',
  'K-555|M. McCoy|302|1/3|done',
)

const wrapAll = (texts: string[], start: string, end: string) =>
  texts.map((text) => `${start}${text.replaceAll('&', '&amp;')}${end}`).join('')

/** Renders `strings` as a web page with the style sheet `css`. */
export function renderPage(strings: FormStrings, css: string): string {
  const [menus = [], labels = [], buttons = [], checks = [], entries = [], headings = [], ...rows] = strings
  return `<!doctype html><meta charset="utf-8"><title>Form</title><style>${css}</style>
<nav>${wrapAll(menus, '<a href="#">', '</a>')}</nav>
${wrapAll(labels, '<p>', '</p>')}
<div>${wrapAll(buttons, '<button>', '</button> ')}</div>
<div>${wrapAll(checks, '<label><input type="checkbox" checked>', '</label> ')}</div>
<div>${wrapAll(entries, '<input spellcheck="false" value="', '"> ')}</div>
<table><tr>${wrapAll(headings, '<th>', '</th>')}${rows.map((row) => `<tr>${wrapAll(row, '<td>', '</td>')}`).join('')}</table>`
}
