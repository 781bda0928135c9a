/** Whether an environment variable is set to anything but an empty string, `0`, `false`, `no` or `off`. */
export function isVariableEnabled(value = ''): boolean {
  return !['', '0', 'false', 'no', 'off'].includes(value.trim().toLowerCase())
}

export function isCI(): boolean {
  return isVariableEnabled(process.env.CI)
}
