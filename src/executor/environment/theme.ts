import { CONFINED } from '../process/confinement.ts'

// Everything here shows in frames, so it is part of the cassette format: a change invalidates users' cassettes.

export const BACKGROUND = 0x3b4a5a

/** The time of every file that a test prepares in the home directory. */
export const PREPARED_AT = new Date('2020-01-01T12:00:00Z')

export const PINNED_ENV = {
  LANG: 'C.UTF-8',
  TZ: 'UTC',
  USER: CONFINED.user,
  LOGNAME: CONFINED.user,
  SHELL: '/bin/bash',
  XDG_SESSION_TYPE: 'x11',
  GDK_BACKEND: 'x11',
  GTK_OVERLAY_SCROLLING: '0',
  GTK_IM_MODULE: 'gtk-im-context-simple',
  GTK_A11Y: 'none',
  NO_AT_BRIDGE: '1',
  GSETTINGS_BACKEND: 'keyfile',
  GIO_USE_VFS: 'local',
  GIO_USE_VOLUME_MONITOR: 'unix',
  QT_QPA_PLATFORM: 'xcb',
  // Qt takes its blink rate from no other theme, and has this one built in.
  QT_QPA_PLATFORMTHEME: 'kde',
  KDE_SESSION_VERSION: '5',
}

const GTK_SETTINGS = `[Settings]
gtk-theme-name=Adwaita
gtk-icon-theme-name=Adwaita
gtk-font-name=DejaVu Sans 10
gtk-cursor-blink=false
gtk-enable-animations=false
gtk-overlay-scrolling=false
gtk-entry-password-hint-timeout=0
gtk-xft-dpi=98304
gtk-xft-antialias=1
gtk-xft-hinting=0
gtk-xft-hintstyle=hintnone
gtk-xft-rgba=none
`

/**
 * In a home of dot files alone, GTK's file dialog races with itself: it may complete the name to ".", and it has two
 * layouts for an empty list. No app takes this directory for its default, as some would an empty Documents.
 */
export const HOME_DIRECTORIES = ['Public']

/** Files in the private home, by path. */
export const HOME_FILES = {
  '.config/gtk-3.0/settings.ini': GTK_SETTINGS,
  '.config/gtk-4.0/settings.ini': GTK_SETTINGS,
  // Apps read these only where GNOME's schemas are installed, so they are what apps choose without them.
  '.config/glib-2.0/settings/keyfile': `[org/gnome/desktop/interface]
font-name='DejaVu Sans 10'
document-font-name='DejaVu Sans 10'
monospace-font-name='DejaVu Sans Mono 10'
cursor-blink=false
enable-animations=false
`,
  '.gtkrc-2.0': `gtk-theme-name="Raleigh"
gtk-icon-theme-name="Adwaita"
gtk-font-name="DejaVu Sans 10"
gtk-cursor-blink=0
gtk-enable-animations=0
`,
  '.config/kdeglobals': `[KDE]
CursorBlinkRate=0
SingleClick=false
widgetStyle=Fusion

[General]
font=DejaVu Sans,10,-1,5,50,0,0,0,0,0
fixed=DejaVu Sans Mono,10,-1,5,50,0,0,0,0,0

[Icons]
Theme=Adwaita
`,
}

/**
 * Without a compositor, the transparent pixels of a GTK 4 popover are black. This removes its shadow, which shrinks
 * its window, and fills the strip beside its arrow.
 */
export const GTK4_POPOVER_CSS = `popover, popover.background { background-color: @theme_bg_color; }
popover > contents, popover > arrow { box-shadow: none; }
`

/** Files that confined apps find in /etc in place of the system's. */
export const ETC_FILES = {
  passwd: `root:x:0:0:root:/root:/bin/bash
${CONFINED.user}:x:${CONFINED.id}:${CONFINED.id}:User:${CONFINED.home}:/bin/bash
nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin
`,
  group: `root:x:0:\n${CONFINED.user}:x:${CONFINED.id}:\nnogroup:x:65534:\n`,
  hostname: `${CONFINED.host}\n`,
}

/** For Tk, xterm and whatever else reads X resources. */
export const X_RESOURCES = `Xft.dpi: 96
Xft.antialias: 1
Xft.hinting: 0
Xft.hintstyle: hintnone
Xft.rgba: none
*insertOffTime: 0
XTerm*faceName: DejaVu Sans Mono
XTerm*faceSize: 11
`

export const OPENBOX_THEME = `border.width: 1
border.color: #232b33
padding.width: 6
padding.height: 4
window.handle.width: 3
window.client.padding.width: 0
window.*.title.bg: flat solid
window.active.title.bg.color: #232b33
window.inactive.title.bg.color: #66737f
window.*.handle.bg: flat solid
window.*.handle.bg.color: #232b33
window.*.grip.bg: parentrelative
window.*.label.bg: parentrelative
window.*.label.text.color: #ffffff
window.label.text.justify: center
window.*.button.*.bg: parentrelative
window.*.button.*.image.color: #ffffff
`

const buildMouseBinding = (event: string, button: string, ...actions: string[]) =>
  `<mousebind button="${button}" action="${event}">${actions.map((name) => `<action name="${name}"/>`).join('')}</mousebind>`
const buildMouseContext = (name: string, ...bindings: string[]) =>
  `<context name="${name}">${bindings.join('')}</context>`
const buildFocusBinding = (button: string) => buildMouseBinding('Press', button, 'Focus', 'Raise')
const buildFontElement = (place: string) =>
  `<font place="${place}"><name>DejaVu Sans</name><size>9</size><weight>bold</weight></font>`

/**
 * openbox with no menu, no animation, and no key or button that starts a program. It ignores changes to the keyboard
 * layout: typing makes many, and each would keep it from clicks and new windows for 45 ms.
 */
export function buildOpenboxConfig(theme: string, menu: string): string {
  return `<?xml version="1.0"?>
<openbox_config xmlns="http://openbox.org/3.4/rc">
<focus><focusNew>yes</focusNew><followMouse>no</followMouse></focus>
<placement><policy>Smart</policy><center>yes</center></placement>
<theme>
  <name>${theme}</name><titleLayout>LMC</titleLayout><animateIconify>no</animateIconify>
  ${buildFontElement('ActiveWindow')}${buildFontElement('InactiveWindow')}
</theme>
<desktops><number>1</number><popupTime>0</popupTime></desktops>
<resize><drawContents>yes</drawContents><popupShow>Never</popupShow></resize>
<keyboard>
  <rebindOnMappingNotify>no</rebindOnMappingNotify>
  <keybind key="A-F4"><action name="Close"/></keybind>
  <keybind key="A-Tab"><action name="NextWindow"><dialog>none</dialog><bar>no</bar><raise>yes</raise></action></keybind>
</keyboard>
<mouse>
  <dragThreshold>1</dragThreshold><doubleClickTime>500</doubleClickTime><screenEdgeWarpTime>0</screenEdgeWarpTime>
  ${buildMouseContext('Client', buildFocusBinding('Left'), buildFocusBinding('Middle'), buildFocusBinding('Right'))}
  ${buildMouseContext('Titlebar', buildFocusBinding('Left'), buildMouseBinding('Drag', 'Left', 'Move'), buildMouseBinding('DoubleClick', 'Left', 'ToggleMaximize'))}
  ${buildMouseContext('Top Left Right Bottom TLCorner TRCorner BLCorner BRCorner', buildFocusBinding('Left'), buildMouseBinding('Drag', 'Left', 'Resize'))}
  ${buildMouseContext('Maximize', buildFocusBinding('Left'), buildMouseBinding('Click', 'Left', 'ToggleMaximize'))}
  ${buildMouseContext('Close', buildFocusBinding('Left'), buildMouseBinding('Click', 'Left', 'Close'))}
</mouse>
<menu><file>${menu}</file></menu>
</openbox_config>
`
}
