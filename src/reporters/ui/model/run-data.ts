import type { ReportData } from '../../report-data.ts'

/** The report without its images, which the page stores separately. */
export type RunData = Omit<ReportData, 'images'>
