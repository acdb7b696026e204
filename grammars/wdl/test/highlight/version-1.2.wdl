version 1.2

task count {
  input { env Directory texts }
#         ^^^ keyword.modifier
#             ^^^^^^^^^ type.builtin
#                       ^^^^^ variable.parameter
  String note = <<< in ~{texts} \t >>>
#               ^^^ punctuation.special
#                  ^^^ string
#                        ^^^^^ variable.parameter
#                               ^^ string.escape
  command <<< echo ~{task.cpu ** 2} >>>
#                    ^^^^ variable.builtin
#                         ^^^ variable.member
#                             ^^ operator
  requirements { cpu: 1 }
# ^^^^^^^^^^^^ keyword
#                ^^^ property
  hints {
    inputs: input { texts.first: hints { size: texts } }
#   ^^^^^^ property
#           ^^^^^ keyword
#                   ^^^^^ property
#                         ^^^^^ property
#                                ^^^^^ keyword
#                                        ^^^^ property
#                                              ^^^^^ variable.parameter
  }
}

workflow main {
  call count { texts = hints }
#              ^^^^^ variable.parameter
#                      ^^^^^ variable
}
