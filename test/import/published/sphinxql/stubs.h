// What the lexer's actions need.
typedef long long SphAttr_t;
typedef struct { char *m_pBuf, *m_pLastTokenStart; void *scanner; } SqlParser_c;
typedef struct { int m_iStart, m_iEnd; long long m_iValue; float m_fValue; } SqlNode_t;

#define YYSTYPE SqlNode_t
#define YY_DECL int scan(YYSTYPE *lvalp, void *yyscanner, SqlParser_c *pParser)
