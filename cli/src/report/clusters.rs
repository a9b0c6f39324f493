//! Each cluster with its replicas, its host regions, and what crosses between them.

use maud::{Markup, html};
use opsmith::IndexMap;
use opsmith::driver::report::tally;
use opsmith_passes::overview::{Cluster, Exchange, HostRegion, Payload};

use super::parts::{count, shape, value_table, weight};

/// How many clusters are drawn, how many host regions of each, and how many kinds of op in each of those.
const MOST_CLUSTERS: usize = 40;
const MOST_REGIONS: usize = 24;
const MOST_KINDS: usize = 5;

/// One box of the host's lane.
struct Stop<'a> {
    when: &'static str,
    how_often: Option<&'static str>,
    ops: &'a [&'static str],
    from_device: &'a [Payload],
    to_device: &'a [Payload],
}

pub fn section(clusters: &[Cluster]) -> Markup {
    html! {
        @if clusters.is_empty() { p.none { "The program has no cluster." } }
        @for cluster in clusters.iter().take(MOST_CLUSTERS) { (card(cluster)) }
        @if clusters.len() > MOST_CLUSTERS { p.note { "And " (count(clusters.len() - MOST_CLUSTERS, "more cluster")) "." } }
    }
}

fn stops<'a>(cluster: &'a Cluster) -> Vec<Stop<'a>> {
    let outside = |when: &'static str, region: &'a HostRegion| Stop {
        when,
        how_often: None,
        ops: &region.ops,
        from_device: &[],
        to_device: &[],
    };
    let beside = |exchange: &'a Exchange| Stop {
        when: "meanwhile",
        how_often: match (exchange.is_in_loop, exchange.is_conditional) {
            (true, true) => Some("in a loop's branch"),
            (true, false) => Some("in a loop"),
            (false, true) => Some("in a branch"),
            (false, false) => None,
        },
        ops: &exchange.ops,
        from_device: &exchange.received,
        to_device: &exchange.sent,
    };
    (cluster.before.iter().map(|region| Stop { to_device: &region.crossing, ..outside("before", region) }))
        .chain(cluster.beside.iter().map(beside))
        .chain(
            cluster
                .after
                .iter()
                .map(|region| Stop { from_device: &region.crossing, ..outside("after", region) }),
        )
        .collect()
}

fn card(cluster: &Cluster) -> Markup {
    let stops = stops(cluster);
    let inputs = |is_variable: bool| {
        Vec::from_iter(
            cluster
                .inputs
                .iter()
                .filter(|input| input.variable.is_some() == is_variable)
                .map(|input| &input.value),
        )
    };
    let (given, read) = (inputs(false), inputs(true));
    let (outputs, written) = (Vec::from_iter(&cluster.outputs), Vec::from_iter(&cluster.writes));
    let mut ways: Vec<(String, Vec<&Payload>)> = Vec::new();
    for stop in &stops {
        ways.push((format!("device → host, {}", stop.when), Vec::from_iter(stop.from_device)));
        ways.push((format!("host → device, {}", stop.when), Vec::from_iter(stop.to_device)));
    }
    let own =
        [("input", &given), ("output", &outputs), ("variable read", &read), ("variable written", &written)];
    ways.extend(own.map(|(way, values)| (way.to_owned(), values.clone())));
    let waits = cluster.beside.iter().filter(|exchange| !exchange.sent.is_empty()).count();
    html! {
        div.card.cluster {
            h3 {
                code { (cluster.name) }
                span.tag { (count(cluster.replicas, "replica")) " × " (count(cluster.cores, "core")) }
                @if cluster.is_in_loop { span.tag { "in a loop" } }
                @if !stops.is_empty() { span.tag.on-host { (count(stops.len(), "host region")) } }
                @if waits > 0 { span.tag.waits { (count(waits, "wait")) " for the host" } }
            }
            div.lanes {
                @if !stops.is_empty() {
                    div.lane { "Host" }
                    div.stops { @for stop in stops.iter().take(MOST_REGIONS) { (stop.draw()) } }
                }
                div.sides { (side(&given, "input", "")) (side(&read, "variable", "read ")) }
                div.device.replicated[cluster.replicas > 1] {
                    b { (cluster.device_type) " · " (count(cluster.ops.len(), "op")) }
                    span { (tally(cluster.ops.iter().map(|name| short(name)))) }
                }
                div.sides.out { (side(&outputs, "output", "")) (side(&written, "variable", "written ")) }
            }
            @if stops.len() > MOST_REGIONS { p.note { "The first " (MOST_REGIONS) " host regions are drawn." } }
            details { summary { "The values that cross, in each replica" } (value_table(&ways)) }
        }
    }
}

fn short(op: &str) -> &str {
    op.strip_prefix("tf.").unwrap_or(op)
}

fn side(values: &[&Payload], noun: &str, verb: &str) -> Markup {
    html! {
        @if !values.is_empty() { div.side { span { (count(values.len(), noun)) br; (verb) b { (weight(values.iter().copied())) } } i {} } }
    }
}

impl Stop<'_> {
    fn draw(&self) -> Markup {
        let is_beside = self.when == "meanwhile";
        let is_awaited = is_beside && !self.to_device.is_empty();
        let label = match (self.how_often, is_awaited) {
            (Some(how_often), true) => format!("the device waits, {how_often}"),
            (None, true) => "the device waits".to_owned(),
            (how_often, false) => how_often.unwrap_or(self.when).to_owned(),
        };
        let mut kinds: IndexMap<&str, usize> = IndexMap::default();
        self.ops.iter().for_each(|op| *kinds.entry(short(op)).or_default() += 1);
        html! {
            div.stop.last[self.when == "after"] {
                div.region.beside[is_beside].awaited[is_awaited] {
                    small { (label) }
                    @for (kind, &number) in kinds.iter().take(MOST_KINDS) { span { (kind) @if number > 1 { " ×" (number) } } }
                    @if kinds.len() > MOST_KINDS { small { "and " (count(kinds.len() - MOST_KINDS, "more kind")) } }
                }
                div.wires { (wire("up", self.from_device)) (wire("down", self.to_device)) }
            }
        }
    }
}

fn wire(direction: &str, values: &[Payload]) -> Markup {
    html! {
        @if !values.is_empty() {
            div class={ "wire " (direction) } {
                i {}
                span { b { (weight(values)) } br; @if let [only] = values { (shape(only.ty)) } @else { (count(values.len(), "value")) } }
            }
        }
    }
}
