pub struct AuditQuery {
    pub model: String,
    pub name: String,
    pub span: crate::source::Span,
    pub blocking: bool,
    pub sql: String,
}
