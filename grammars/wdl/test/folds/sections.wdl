version 1.1
#       ^^^ !fold

task count {
# <- fold
  command {}
# ^^^^^^^ fold
}
