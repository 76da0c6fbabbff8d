//! Draws a picture that has been laid out. `web/picture.css` says how each class looks.

use super::layout::{Area, LINE_HEIGHT, Layout, Line, Point};
use super::{Form, Link, Note, Picture, Shape};
use crate::base::source::Span;
use crate::base::words::printable;

type Anchor<'a> = Option<&'a dyn Fn(Span) -> String>;

fn escaped(text: &str) -> String {
    quick_xml::escape::escape(printable(text)).into_owned()
}

/// With no `anchor`, it is a document of its own.
pub fn draw(picture: &Picture, layout: &Layout, anchor: Anchor) -> String {
    let ([width, height], title) = (layout.size.map(f64::ceil), escaped(&picture.title));
    let class = if layout.is_by_compass { "picture compass" } else { "picture" };
    let mut out = format!(r#"<svg class="{class}" viewBox="0 0 {width} {height}" "#);
    out += &match anchor {
        Some(_) => format!(r#"role="group" aria-label="{title}">"#),
        None => format!(
            r#"width="{width}" height="{height}" xmlns="http://www.w3.org/2000/svg"><title>{title}</title><style>{}</style><rect class="paper" width="100%" height="100%"/>"#,
            include_str!("../../../web/picture.css")
        ),
    };
    let frames = layout.frames.iter().map(|frame| rectangle(frame, 12.0, "frame"));
    let routes = picture.links.iter().zip(&layout.links).map(|(link, (route, caption))| {
        let drawing = line(link, route, layout.is_by_compass);
        match caption.lines.is_empty() && !link.notes.is_empty() {
            true => linked(r#"tabindex="-1""#, &(tooltip("", &link.notes) + &drawing), link.span, anchor),
            false => drawing,
        }
    });
    let captions = picture.links.iter().zip(&layout.links).filter(|(_, (_, area))| !area.lines.is_empty()).map(
        |(link, (_, area))| {
            let drawing = format!("{}{}{}", tooltip("", &link.notes), rectangle(area, 3.0, "paper"), words(area));
            // The shapes are enough for the Tab key to go through.
            linked(r#"class="caption" tabindex="-1""#, &drawing, link.span, anchor) + &warnings(area, link.span, anchor)
        },
    );
    let shapes = picture.shapes.iter().zip(&layout.shapes).map(|(one, area)| shape(one, area, anchor));
    out.extend(frames.chain(routes).chain(captions).chain(shapes).map(|part| format!("\n{part}")));
    out + "\n</svg>\n"
}

fn linked(attributes: &str, drawing: &str, span: Option<Span>, anchor: Anchor) -> String {
    match span.zip(anchor) {
        Some((span, anchor)) => format!(r##"<a href="#{}" {attributes}>{drawing}</a>"##, anchor(span)),
        None => format!("<g {attributes}>{drawing}</g>"),
    }
}

fn shape(shape: &Shape, area: &Area, anchor: Anchor) -> String {
    let (class, radius) = match shape.form {
        Form::Plain => ("plain", 6.0),
        Form::Terminus => ("terminus", 6.0),
        Form::Faint => ("faint", 6.0),
        Form::Fork => ("fork", 16.0),
        Form::Gate => ("gate", 0.0),
        Form::Place => ("place", area.size[1] / 2.0),
        Form::Transition => ("transition", 0.0),
    };
    let danger = if shape.notes.iter().any(|note| note.danger.is_some()) { " danger" } else { "" };
    let key = shape.key.map(|key| format!(r#" data-key="{key}""#)).unwrap_or_default();
    let drawing = format!("{}{}{}", tooltip(&shape.name, &shape.notes), rectangle(area, radius, "body"), words(area));
    linked(&format!(r#"class="shape {class}{danger}"{key}"#), &drawing, shape.span, anchor)
        + &warnings(area, shape.span, anchor)
}

fn tooltip(name: &str, notes: &[Note]) -> String {
    let lines: Vec<&str> =
        [name].into_iter().chain(notes.iter().map(|note| &*note.text)).filter(|line| !line.is_empty()).collect();
    if lines.is_empty() { String::new() } else { format!("<title>{}</title>", escaped(&lines.join("\n"))) }
}

fn rectangle(&Area { centre: [x, y], size: [width, height], .. }: &Area, radius: f64, class: &str) -> String {
    let (left, top) = (x - width / 2.0, y - height / 2.0);
    format!(
        r#"<rect class="{class}" x="{left:.0}" y="{top:.0}" width="{width:.0}" height="{height:.0}" rx="{radius}"/>"#
    )
}

fn rows(Area { centre: [x, y], lines, .. }: &Area) -> impl Iterator<Item = (Point, &Line)> {
    let first = y - (lines.len() as f64 - 1.0) * LINE_HEIGHT / 2.0;
    lines.iter().enumerate().map(move |(index, line)| ([*x, first + index as f64 * LINE_HEIGHT], line))
}

fn words(area: &Area) -> String {
    let text = |([x, y], line): (Point, &Line)| {
        format!(r#"<text class="{}" x="{x:.0}" y="{:.0}">{}</text>"#, line.class, y + 4.0, escaped(&line.text))
    };
    rows(area).map(text).collect()
}

/// Links cannot nest, so a warning that leads elsewhere than the `own` span of its area has one laid over it.
fn warnings(area: &Area, own: Option<Span>, anchor: Anchor) -> String {
    let leads_elsewhere = |(_, line): &(Point, &Line)| anchor.is_some() && line.danger.is_some() && line.danger != own;
    let overlay = |(centre, line): (Point, &Line)| {
        let row = Area { centre, size: [area.size[0], LINE_HEIGHT], lines: Vec::new() };
        let drawing = tooltip(&line.text, &[]) + &rectangle(&row, 0.0, "overlay");
        linked(r#"class="warning""#, &drawing, line.danger, anchor)
    };
    rows(area).filter(leads_elsewhere).map(overlay).collect()
}

fn line(link: &Link, route: &[Point], is_by_compass: bool) -> String {
    let [first, second, ..] = *route else { return String::new() };
    let head = |(tip, from): (Point, Point)| {
        let [x, y] = towards(tip, if is_by_compass { from } else { [tip[0], from[1]] }, 9.0);
        let [across, down] = [(y - tip[1]) / 2.0, (tip[0] - x) / 2.0];
        format!(
            r#"<path class="head" d="M{}L{}L{}Z"/>"#,
            at(tip),
            at([x - across, y - down]),
            at([x + across, y + down])
        )
    };
    let ends = [(first, second), (route[route.len() - 1], route[route.len() - 2])];
    let heads: String = ends.into_iter().zip(link.heads).filter(|end| end.1).map(|end| head(end.0)).collect();
    let class =
        format!("link{}{}", if link.is_dashed { " dashed" } else { "" }, if link.is_danger() { " danger" } else { "" });
    let course = if is_by_compass { rounded(route) } else { upright(route) };
    format!(r#"<g class="{class}"><path class="route" d="M{}{course}"/>{heads}</g>"#, at(first))
}

/// A curve that is upright at each point of the route, so that it goes sideways only between the layers.
fn upright(route: &[Point]) -> String {
    let curve = |two: &[Point]| {
        let middle = two[0][1].midpoint(two[1][1]);
        format!("C{} {} {}", at([two[0][0], middle]), at([two[1][0], middle]), at(two[1]))
    };
    route.windows(2).map(curve).collect()
}

/// Straight lines, with their corners taken off.
fn rounded(route: &[Point]) -> String {
    let corner = |three: &[Point]| {
        let [before, after] = [three[0], three[2]].map(|end| towards(three[1], end, 14.0));
        format!("L{}Q{} {}", at(before), at(three[1]), at(after))
    };
    route.windows(3).map(corner).chain(route.last().map(|&end| format!("L{}", at(end)))).collect()
}

fn towards([x, y]: Point, to: Point, distance: f64) -> Point {
    let share = distance / (to[0] - x).hypot(to[1] - y).max(1.0);
    [x + (to[0] - x) * share, y + (to[1] - y) * share]
}

fn at([x, y]: Point) -> String {
    format!("{x:.0} {y:.0}")
}
