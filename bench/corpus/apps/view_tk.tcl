wm withdraw .
fconfigure stdin -blocking 0 -encoding utf-8
fconfigure stdout -buffering line -encoding utf-8

proc tell {args} { puts [join $args \t] }
proc typed {id args} { tell text $id $::text($id) }

proc make {path id kind from to} {
  switch $kind {
    label { label $path -anchor w -padx 0 -borderwidth 0 }
    button { button $path -command [list tell press $id] }
    check { checkbutton $path -anchor w -highlightthickness 0 -command [list tell press $id] }
    entry {
      entry $path -textvariable ::text($id) -insertontime 600 -insertofftime 300
      trace add variable ::text($id) write [list typed $id]
      if {$from ne ""} { bind $path <Key-$from> "tell key %K; [list $path insert insert $to]; break" }
    }
  }
  # The window's bindings go before the class's, so that an input is logged before its effect.
  bindtags $path [list $path . [winfo class $path] all]
}

# Tk has no tooltips of its own, so this is the usual home-made one.
proc tooltip {text} {
  after cancel {wm deiconify .tip}
  wm withdraw .tip
  if {$text eq ""} return
  .tip.text configure -text $text
  wm geometry .tip +[winfo pointerx .]+[expr {[winfo pointery .] + 20}]
  after 500 {wm deiconify .tip}
}

proc apply_widget {widget} {
  dict with widget {}
  set path .$id
  switch $kind {
    hang { after $ms }
    window {
      . configure -background $bg
      wm title . $text
      wm geometry . ${w}x$h+$x+$y
      wm deiconify .
    }
    dialog {
      if {$w == 0} return
      wm geometry [toplevel $path] ${w}x$h+$x+$y
      pack [label $path.text -text $text] -expand 1
    }
    default {
      if {![winfo exists $path]} { make $path $id $kind $from $to }
      $path configure -foreground $fg -background $bg -font [list {DejaVu Sans} -$size]
      if {$kind ne "entry"} { $path configure -text $text }
      bind $path <Enter> [list tooltip $tip]
      if {$w == 0} { place forget $path } else { place $path -x $x -y $y -width $w -height $h }
    }
  }
}

wm withdraw [toplevel .tip]
wm overrideredirect .tip 1
wm attributes .tip -type tooltip
pack [label .tip.text -background #fef9c3]
bind all <Leave> {tooltip ""}
bind . <Key> {tell key %K}
bind . <Button> {tell click [expr {%X - [winfo rootx .]}] [expr {%Y - [winfo rooty .]}]}
fileevent stdin readable {
  while {[gets stdin line] >= 0} { apply_widget [split $line \t] }
  if {[eof stdin]} exit
}
tell ready
