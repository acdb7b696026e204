version 1.1

import "tools.wdl" as tools
# <- keyword.import
#       ^^^^^^^^^ string
#                  ^^ keyword.import
#                     ^^^^^ module

struct Sample { File reads }
# <- keyword.type
#      ^^^^^^ type.definition
#                    ^^^^^ variable.member

workflow main {
  input { Array[Sample] samples }
#               ^^^^^^ type
#                       ^^^^^^^ variable.parameter
  scatter (one in samples) {
# ^^^^^^^ keyword.repeat
#          ^^^ variable
#              ^^ keyword.repeat
#                 ^^^^^^^ variable.parameter
    if (defined(one.samples)) {
#   ^^ keyword.conditional
#                   ^^^^^^^ variable.member
      call tools.align as first { input: reads = one.reads }
#     ^^^^ keyword
#          ^^^^^ module
#                ^^^^^ function.call
#                      ^^ keyword
#                                        ^^^^^ variable.parameter
#                                                ^^^ variable
    }
  }
}
