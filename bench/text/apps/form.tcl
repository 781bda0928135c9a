# Shows the strings of $STRINGS in Tk. See ../screens.ts for the format.
set rows [lassign [lmap line [split $env(STRINGS) \n] {split $line \t}] menus labels buttons checks entries]
wm title . Form
foreach name [font names] {font configure $name -size [expr {10 * $env(SCALE)}]}
ttk::style configure Treeview -rowheight [expr {20 * $env(SCALE)}]
if {$env(THEME) eq "dark"} {
  tk_setPalette background #303030 foreground #e8e8e8 selectColor #505050
  ttk::style configure Treeview -background #202020 -fieldbackground #202020 -foreground #e8e8e8
}
. configure -menu [menu .menu]
foreach text $menus {.menu add cascade -label $text -underline 0}
foreach text $labels {pack [label .label[incr id] -text $text] -anchor w}
foreach name {buttons checks entries} {pack [frame .$name] -anchor w -pady 4}
foreach text $buttons {pack [button .buttons.[incr id] -text $text -bitmap hourglass -compound left] -side left}
foreach text $checks {pack [checkbutton .checks.[incr id] -text $text] -side left}
foreach text $entries {
  pack [entry .entries.[incr id]] -side left
  .entries.$id insert 0 $text
}
focus .entries.$id
set rows [lassign $rows headings]
pack [ttk::treeview .table -columns $headings -show headings -height [llength $rows]]
foreach text $headings {
  .table heading $text -text $text
  .table column $text -width [expr {140 * $env(SCALE)}]
}
foreach row $rows {.table insert {} end -values $row}
.table selection set [lindex [.table children {}] 1]
