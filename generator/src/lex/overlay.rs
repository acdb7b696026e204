//! Lays sets of points over each other, and finds the regions that lie under the same layers.
//!
//! Each point holds a node in a trie of the layers above it. A new layer moves its points one node
//! down, so the cost is the total size of the layers, however many regions there are.

pub(super) struct Overlay {
    node_of: Vec<u32>,
    nodes: Vec<Node>,
    covered: Vec<u32>,
    steps: usize,
}

#[derive(Clone, Copy, Default)]
struct Node {
    parent: u32,
    layer: u32,
    newest_child: u32,
    /// One more than the index of its region, while regions are collected.
    region: u32,
}

pub(super) struct Region {
    /// In rising order.
    pub points: Vec<u32>,
    /// In the order in which they were added.
    pub layers: Vec<u32>,
}

const ROOT: u32 = 0;
/// What a node costs beyond its points: its memory, and its place in the regions under it.
const STEPS_PER_NODE: usize = 8;

impl Overlay {
    pub fn new(point_count: usize) -> Self {
        Self {
            node_of: vec![ROOT; point_count],
            nodes: vec![Node::default()],
            covered: Vec::new(),
            steps: 0,
        }
    }

    /// Adds a layer over distinct points.
    pub fn add(&mut self, layer: u32, points: impl IntoIterator<Item = u32>) {
        let first_new = self.nodes.len() as u32;
        for point in points {
            self.steps += 1;
            let parent = self.node_of[point as usize];
            if parent == ROOT {
                self.covered.push(point);
            }
            if self.nodes[parent as usize].newest_child < first_new {
                self.nodes[parent as usize].newest_child = self.nodes.len() as u32;
                self.nodes.push(Node {
                    parent,
                    layer,
                    ..Node::default()
                });
            }
            self.node_of[point as usize] = self.nodes[parent as usize].newest_child;
        }
        self.steps += (self.nodes.len() - first_new as usize) * STEPS_PER_NODE;
    }

    /// The work done since the last call.
    pub fn take_steps(&mut self) -> usize {
        std::mem::take(&mut self.steps)
    }

    /// The regions under at least one layer, by first point. Leaves the overlay empty.
    pub fn take_regions(&mut self) -> Vec<Region> {
        let mut regions: Vec<Region> = Vec::new();
        self.covered.sort_unstable();
        self.steps += 2 * self.covered.len();
        for point in self.covered.drain(..) {
            let leaf = std::mem::replace(&mut self.node_of[point as usize], ROOT) as usize;
            if self.nodes[leaf].region == 0 {
                let mut layers = Vec::new();
                let mut node = leaf;
                while node != ROOT as usize {
                    layers.push(self.nodes[node].layer);
                    node = self.nodes[node].parent as usize;
                }
                layers.reverse();
                self.steps += layers.len();
                regions.push(Region {
                    points: Vec::new(),
                    layers,
                });
                self.nodes[leaf].region = regions.len() as u32;
            }
            regions[self.nodes[leaf].region as usize - 1]
                .points
                .push(point);
        }
        self.nodes.clear();
        self.nodes.push(Node::default());
        regions
    }
}
