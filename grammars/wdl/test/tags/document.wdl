version 1.1

import "tools.wdl" as tools alias Read as Sequence
#                                 ^^^^ reference.struct
#                                         ^^^^^^^^ definition.struct

struct Sample { Sequence reads }
#      ^^^^^^ definition.struct
#               ^^^^^^^^ reference.struct

task count { command {} }
#    ^^^^^ definition.task

workflow main {
#        ^^^^ definition.workflow
  call count
#      ^^^^^ reference.call
  call tools.align
#            ^^^^^ reference.call
}
