version 1.1

import "tools/report.wdl" as report

struct Batch {
  String label
  Array[File]+ texts
  Map[String, Int]? limits
}

task count {
  input {
    File text
    String pattern
    Float share = 0.25
  }

  command <<<
    grep -c '~{pattern}' '~{text}' || true
  >>>

  output {
    Int matches = read_int(stdout())
  }

  runtime {
    container: "debian:12"
    memory: "~{ceil(size(text, 'GB') * share) + 1} GB"
  }
}

workflow count_batches {
  input {
    Array[Batch] batches
    String pattern = "TODO"
    Int threshold = 30
  }

  # Each file is searched by a job of its own.
  scatter (batch in batches) {
    scatter (text in batch.texts) {
      call count { input: text, pattern, share = 1.0 / length(batch.texts) }
    }
    Pair[String, Int] tally = (batch.label, length(count.matches))
  }

  if (length(tally) > threshold && !(pattern == "")) {
    call report.summarise as summary { input: rows = tally, width = 2 * 40 }
  }

  output {
    Array[Int] matches = flatten(count.matches)
    String verdict = if defined(summary.text) then "long" else "short"
  }
}
