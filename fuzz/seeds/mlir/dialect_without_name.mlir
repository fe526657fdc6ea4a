module attributes {a.b = #.c<"x">} {}
