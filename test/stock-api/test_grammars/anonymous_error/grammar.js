// An anonymous token has the name of the error node.
export default grammar({
  name: 'anonymous_error',
  rules: {
    document: _ => repeat1('ERROR'),
  },
});
