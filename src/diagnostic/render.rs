//! A diagnostic as text, in the manner of rustc.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Diagnostic, Label, Severity};

/// Bytes of a line kept on each side of a fault. Generated files can hold megabytes in one line.
const CONTEXT: usize = 100;

impl Diagnostic {
    pub fn render(&self, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut title = level.primary_title(&self.message);
        if let Some(rule) = self.rule {
            title = title.id(rule);
        }
        let snippets = self.labels.iter().enumerate().map(|(index, label)| {
            snippet(
                label,
                if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context },
            )
        });
        let report = Group::with_title(title)
            .elements(snippets)
            .elements(self.notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[report])
    }
}

/// The label's first line, cut after the fault. The renderer clips what stands before it.
fn snippet(label: &Label, kind: AnnotationKind) -> Snippet<'_, annotate_snippets::Annotation<'_>> {
    let (file, fault) = (&label.span.file, label.span.range());
    let line = file.line_range(label.span.line());
    let fault_end =
        file.text.floor_char_boundary(fault.end.min(line.end).min(fault.start + CONTEXT));
    let shown_end = file.text.floor_char_boundary(line.end.min(fault_end + CONTEXT));
    let annotation = kind.span(fault.start - line.start..fault_end - line.start);
    Snippet::source(&file.text[line.start..shown_end])
        .path(file.path.as_str())
        .line_start(label.span.line())
        .annotation(annotation.label(Some(label.text.as_str()).filter(|text| !text.is_empty())))
}
