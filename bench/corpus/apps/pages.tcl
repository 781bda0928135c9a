# Shows another page at each press of a key: pages.tcl counter|text
# `counter` repaints one number, and `text` a screenful. The file APP_LOG gets a line for each key: the
# microseconds since the page before was drawn.
lassign $argv kind
set log [open $env(APP_LOG) a]
fconfigure $log -buffering line
set page 0

proc draw {} {
  set lines [list "Page $::page"]
  for {set row 1} {$::kind eq "text" && $row < 40} {incr row} {
    lappend lines [string repeat "[format %08x [expr {($::page * 41 + $row) * 2654435761 % 2**32}]]  " 16]
  }
  .page configure -text [join $lines \n]
  update idletasks
  # The clock is read before the round trip that sends the drawing, so the gap is never understated.
  set ::drawn [clock microseconds]
  winfo pointerx .
}

wm title . Pages
if {$kind eq "text"} { wm attributes . -zoomed 1 }
pack [label .page -font {{DejaVu Sans Mono} -18} -width 12 -anchor nw -justify left] -fill both -expand 1
bind . <Key> {
  puts $log [expr {[clock microseconds] - $drawn}]
  incr page
  draw
}
draw
