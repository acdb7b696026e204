task count {
  File text
#      ^^^^ variable.parameter
  Int limit = 1
#     ^^^^^ variable
  command <<< head -${limit} ${text} >>>
#                   ^^ punctuation.special
#                     ^^^^^ variable
#                              ^^^^ variable.parameter
  String pattern = "~{text}"
#                     ^^^^ string
}

workflow main {
  Boolean again
#         ^^^^^ variable.parameter
  while (again) { call count }
# ^^^^^ keyword.repeat
#        ^^^^^ variable.parameter
#                      ^^^^^ function.call
  output { count.lines count.* }
#          ^^^^^ variable
#                ^^^^^ variable.member
#                            ^ punctuation.special
}
