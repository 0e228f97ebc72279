//! The page of `opt --html`: every pass on every function, side by side.

use std::collections::BTreeMap;
use std::mem;

use petgraph::graph::NodeIndex;
use proofload_ir::{Body, FuncId, Name, Program};
use proofload_opt::{Observer, PassEvent, Rewrite, Stopped};
use rustc_hash::FxHashMap;

use crate::graph::{Graph, picture};
use crate::html::{Text, page};
use crate::listing::{changes, listing};

/// How many functions are open when the page loads. Those that changed have first claim.
const OPEN: usize = 8;

/// An observer that keeps what each pass did, to make a page of it.
#[derive(Debug, Default)]
pub struct PassRecorder {
    histories: Vec<History>,
    /// The latest history of each function. A redefined one has several.
    latest: FxHashMap<FuncId, usize>,
    /// What the pass that is running has done so far.
    rewrites: BTreeMap<&'static str, usize>,
    remarks: Vec<String>,
}

#[derive(Debug)]
struct History {
    name: Name,
    /// The function as the last pass left it.
    text: String,
    /// As HTML: the input, then a column for each pass that had something to show.
    columns: String,
    idle: Vec<&'static str>,
    /// How many instructions it had, and has.
    sizes: [usize; 2],
    first_flow: Graph,
    last_flow: Option<Graph>,
}

impl Observer for PassRecorder {
    fn before_pass(&mut self, event: &PassEvent) {
        let text = event.program.display(event.function).to_string();
        let latest = self.latest.get(&event.callee.func);
        if latest.is_none_or(|&latest| self.histories[latest].text != text) {
            self.latest.insert(event.callee.func, self.histories.len());
            self.histories.push(History {
                name: event.function.name.clone(),
                columns: column("input", &listing(&text)),
                first_flow: flow(&event.function.body, &text),
                text,
                idle: Vec::new(),
                sizes: [event.function.body.size(); 2],
                last_flow: None,
            });
        }
    }

    fn after_pass(&mut self, event: &PassEvent) -> Result<(), Stopped> {
        let notes = self.take_notes();
        let Some(&latest) = self.latest.get(&event.callee.func) else { return Ok(()) };
        let history = &mut self.histories[latest];
        if event.changed {
            let text = event.program.display(event.function).to_string();
            history.columns += &column(event.pass, &(notes + &changes(&history.text, &text)));
            history.last_flow = Some(flow(&event.function.body, &text));
            (history.text, history.sizes[1]) = (text, event.function.body.size());
        } else if !notes.is_empty() {
            let unchanged = "<pre>This pass left the function as it was.</pre>";
            history.columns += &column(event.pass, &(notes + unchanged));
        } else if !history.idle.contains(&event.pass) {
            history.idle.push(event.pass);
        }
        Ok(())
    }

    fn rewrite(&mut self, rewrite: &Rewrite) {
        *self.rewrites.entry(rewrite.kind).or_default() += 1;
    }

    fn wants_remarks(&self) -> bool {
        true
    }

    fn remark(&mut self, _: &str, _: &'static str, remark: &str) {
        self.remarks.push(remark.into());
    }
}

impl PassRecorder {
    /// The page for `source`, which came from a file called `name`.
    pub fn into_html(self, name: &str, source: &Program) -> String {
        let mut body = format!(
            "<h2>Calls</h2>\n<p class=\"note\">Before optimization. Cycles are red. \
             Click a function to go to it.</p>\n\
             <div class=\"scroll\" id=\"calls\">{}</div>\n<h2>Passes</h2>\n\
             <p class=\"note\">Callees come before their callers. \
             Click a value to light its uses in every column.</p>\n",
            picture(&calls(source)),
        );
        if self.histories.is_empty() {
            body += "<p>No pass ran.</p>";
        }
        let mut changed = 0;
        for history in &self.histories {
            changed += usize::from(history.last_flow.is_some());
            let is_open =
                self.histories.len() <= OPEN || history.last_flow.is_some() && changed <= OPEN;
            body += &history.to_html(is_open);
        }
        page(&format!("Optimizing {name}"), &body)
    }

    fn take_notes(&mut self) -> String {
        let counts = mem::take(&mut self.rewrites).into_iter();
        let counts: Vec<_> = counts.map(|(kind, count)| format!("{count} × {kind}")).collect();
        let remarks: String =
            self.remarks.drain(..).map(|it| format!("<li>{}", Text(it))).collect();
        let mut notes = String::new();
        if !counts.is_empty() {
            notes += &format!("<p class=\"note\">{}</p>", Text(counts.join(", ")));
        }
        if !remarks.is_empty() {
            notes += &format!("<ul>{remarks}</ul>");
        }
        notes
    }
}

impl History {
    fn to_html(&self, open: bool) -> String {
        let mut columns = column("control flow before", &picture(&self.first_flow)) + &self.columns;
        if let Some(flow) = &self.last_flow {
            columns += &column("output", &listing(&self.text));
            columns += &column("control flow after", &picture(flow));
        }
        let [before, after] = self.sizes;
        format!(
            "<details{} data-function=\"@{name}\"><summary>@{name} \
             <span class=\"note\">{before} → {after} instructions</span></summary>
\
             <div class=\"columns\">{columns}</div>
\
             <p class=\"note\">Ran without a change: {}</p></details>
",
            if open { " open" } else { "" },
            Text(if self.idle.is_empty() { "none".into() } else { self.idle.join(", ") }),
            name = Text(&self.name),
        )
    }
}

fn column(heading: &str, contents: &str) -> String {
    format!("<section class=\"column\"><h3>{}</h3>{contents}</section>\n", Text(heading))
}

/// The CFG of `body`, whose blocks go by the labels in `text`, which is its printed form.
fn flow(body: &Body, text: &str) -> Graph {
    let labels = text.lines().filter(|line| !line.starts_with(' ') && line.ends_with(':'));
    let mut labels = labels.filter_map(|line| line.split([':', '(']).next());
    let mut graph = Graph::new();
    let mut node = |_| graph.add_node(labels.next().unwrap_or("?").into());
    let nodes: FxHashMap<_, _> = body.layout.iter().map(|&block| (block, node(block))).collect();
    for &block in &body.layout {
        for next in body[block].term.successors().filter_map(|next| nodes.get(&next)) {
            graph.add_edge(nodes[&block], *next, ());
        }
    }
    graph
}

fn calls(program: &Program) -> Graph {
    let mut graph = Graph::new();
    program.funcs.values().for_each(|function| _ = graph.add_node(format!("@{}", function.name)));
    let node = |func: FuncId| NodeIndex::new(func.as_u32() as usize);
    for (func, function) in &program.funcs {
        let mut callees: Vec<_> = function.body.callees().map(|callee| callee.func).collect();
        callees.sort_unstable();
        callees.dedup();
        graph.extend_with_edges(callees.into_iter().map(|callee| (node(func), node(callee))));
    }
    graph
}
