//! The knots of an ink story.

use super::{Key, Shape, Sheet, Subjects, note};
use crate::base::source::Span;
use crate::story::InkStory;
use crate::views::pictures;

pub fn knots(story: &InkStory, subjects: &mut Subjects) -> Sheet {
    let (picture, mut sheet, source) = (pictures::knots(story.code(), &[]), Sheet::default(), story.source());
    let keys = Vec::from_iter(picture.outline().iter().map(|shape| Key::Knot(shape.0.into())));
    let tops = Vec::from_iter(picture.outline().iter().map(|shape| source.locate(shape.2.unwrap_or_default())));
    let mut starts = Vec::from_iter(tops.iter().map(|&(_, top)| source.line_start(top)));
    starts.sort_unstable();
    for (number, ((name, ..), key)) in picture.outline().into_iter().zip(&keys).enumerate() {
        let (start, file) = (source.line_start(tops[number].1), source.files()[tops[number].0].span);
        let next = starts.get(starts.partition_point(|&own| own <= start));
        note(
            subjects,
            key,
            "Knots",
            name.into(),
            Span::new(start, next.map_or(usize::MAX, |&next| next).min(file.end as usize)),
        );
        sheet.shapes.insert(key.to_string(), Shape { is_start: number == 0, ..Shape::default() });
    }
    for stroke in picture.strokes() {
        let key = Key::Way(stroke.ends.map(|end| end.to_string()));
        sheet.draw(&key, stroke.ends.map(|end| &keys[end]), String::new(), stroke.is_dashed);
    }
    sheet
}
