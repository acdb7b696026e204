export default grammar({
  name: 'inside_repeat',
  rules: {
    page: $ => repeat($.paragraph),
    paragraph: $ => repeat1(choice($.word, $.number)),
    word: _ => /[a-z]+/,
    number: _ => /\d+/,
  },
});
