export interface Finding {
  subject: string
  /** A `problem` stops replay. A `warning` limits what can be done. */
  state: 'ok' | 'warning' | 'problem'
  detail: string
  /** A command to paste, or a sentence that ends in one. */
  remedy?: string
}
