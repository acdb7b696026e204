module.exports = grammar({
  name: 'heredoc',
  externals: $ => [$.heredoc],
  rules: {
    source: $ => repeat(choice($.word, $.heredoc)),
    word: _ => require('./word.js'),
  },
});
