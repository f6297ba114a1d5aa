//! Graph colouring: orders the rows so that neighbours share no ball, and the processor can overlap their work.

/// If a ball has more rows than this, the extra rows go in the last colour.
const COLOURS: usize = u16::BITS as usize;

#[derive(Debug, Default)]
pub struct Colouring {
    /// Each row's index in the coloured order.
    pub places: Vec<u32>,
    /// For each ball, a bit for each colour in use.
    used: Vec<u16>,
}

impl Colouring {
    /// A greedy colouring and a counting sort. A row's second end is `None` if it is a wall.
    pub fn fill(&mut self, balls: usize, rows: impl Iterator<Item = (u32, Option<u32>)>) {
        self.used.clear();
        self.used.resize(balls, 0);
        self.places.clear();
        let mut starts = [0_u32; COLOURS + 1];
        for (a, b) in rows {
            let [a, b] = [a, b.unwrap_or(a)].map(|ball| ball as usize);
            let colour = (self.used[a] | self.used[b]).trailing_ones().min(COLOURS as u32 - 1);
            self.used[a] |= 1 << colour;
            self.used[b] |= 1 << colour;
            self.places.push(colour);
            starts[colour as usize + 1] += 1;
        }
        (1..=COLOURS).for_each(|colour| starts[colour] += starts[colour - 1]);
        for place in &mut self.places {
            let next = &mut starts[*place as usize];
            (*place, *next) = (*next, *next + 1);
        }
    }
}
