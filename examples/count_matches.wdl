version 1.1

task count {
  input {
    File text
    String pattern
  }

  command <<<
    grep -c '~{pattern}' '~{text}' || true
  >>>

  output {
    Int matches = read_int(stdout())
  }

  runtime {
    container: "debian:12"
  }
}

workflow count_matches {
  input {
    Array[File]+ texts
    String pattern = "TODO"
  }

  # Each file is searched by a job of its own.
  scatter (text in texts) {
    call count { input: text, pattern }
  }

  output {
    Array[Int] matches = count.matches
  }
}
