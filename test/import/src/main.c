// Prints a verdict on each sentence. Each gets a process, so no state is carried from one to the
// next, and a parser that reduces for ever can be stopped.
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

int accepts(const char *sentence);

int main(void) {
  char *sentence = NULL;
  size_t capacity = 0;
  while (getdelim(&sentence, &capacity, '\0', stdin) > 0) {
    if (fork() == 0) {
      // Or else a lexer that calls `exit` would move the offset that this process reads from.
      close(STDIN_FILENO);
      close(STDOUT_FILENO);
      close(STDERR_FILENO);
      setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 50000}, NULL);
      _exit(accepts(sentence) ? 0 : 1);
    }
    int status;
    wait(&status);
    putchar(status == 0 ? '1' : '0');
    fflush(stdout);
  }
}
