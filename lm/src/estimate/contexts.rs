//! Walking the contexts of a sorted shard, each before those that extend it to the left.

use super::Job;
use crate::key::Key;
use crate::{Result, WordId};

/// A word seen after a context, and so an n-gram.
#[derive(Clone, Copy)]
pub(super) struct Follower {
    pub rank: u32,
    /// How often the n-gram occurs.
    pub raw: u32,
    /// The number of different words before it; `raw` if it is of the highest order or starts
    /// with `<s>`.
    pub adjusted: u32,
    /// How many of its extensions to the left survive pruning.
    pub children: u32,
    /// Free for the visitor, from entering the context to leaving it.
    pub saved: f32,
    /// The word before the context at the last sighting, and how often it has stood there.
    before: u32,
    run: u32,
}

impl Follower {
    const UNSEEN: Self =
        Self { rank: 0, raw: 0, adjusted: 0, children: 0, saved: 0.0, before: u32::MAX, run: 0 };

    /// Counts one sighting of a word after a context of some `length`, with a word before that.
    #[inline(always)]
    fn count(&mut self, job: &Job, [rank, before]: [u32; 2], length: usize, extends: bool) {
        let is_new = !extends | (self.before != before);
        let earlier = self.run * u32::from(!is_new);
        let survives = earlier == job.settings.threshold(length + 2);
        self.raw += 1;
        self.adjusted += u32::from(is_new);
        self.children += u32::from(extends & survives & job.words.allows(before));
        (self.rank, self.before, self.run) = (rank, before, earlier + 1);
    }
}

/// A context, as its visitor sees it.
pub(super) struct Context<'a> {
    /// Its words, and so one less than the order of its followers.
    pub length: usize,
    /// The rank of its leftmost word.
    pub first: u32,
    /// How often it occurs.
    pub raw: usize,
    pub followers: &'a mut [Follower],
}

pub(super) trait Visitor {
    /// Returns whether to go on to the longer contexts and then call [`Visitor::leave`].
    fn enter(&mut self, context: Context<'_>) -> Result<bool>;

    /// A run of contexts that occur once is left only once, with the followers of the shortest.
    fn leave(&mut self, _followers: &[Follower]) {}
}

pub(super) struct Walker<'a> {
    job: &'a Job,
    begin: u32,
    /// The followers of the current context and of all its suffixes.
    stack: Vec<Follower>,
    /// Followers are numbered as they are pushed. This is the last number of each rank, or 0.
    numbers: Vec<u32>,
    next_number: u32,
}

impl<'a> Walker<'a> {
    pub fn new(job: &'a Job) -> Self {
        let numbers = vec![0; job.words.frequencies.len()];
        Self {
            job,
            begin: job.words.rank(WordId::BEGIN),
            stack: Vec::new(),
            numbers,
            next_number: 1,
        }
    }

    pub fn walk<const W: usize>(
        &mut self,
        shard: &[Key<W>],
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        self.descend(shard, 1, visitor)
    }

    /// Visits the contexts of `length` words among keys that agree in one word fewer.
    fn descend<const W: usize>(
        &mut self,
        keys: &[Key<W>],
        length: usize,
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        let layout = &self.job.layout;
        for group in keys.chunk_by(|a, b| layout.get(a, length - 1) == layout.get(b, length - 1)) {
            if let [only] = group {
                self.descend_once(only, length, visitor)?;
                continue;
            }
            let (first, extends) = self.first_word(&group[0], length);
            let base = self.stack.len();
            self.push_followers(group, length, extends);
            let context =
                Context { length, first, raw: group.len(), followers: &mut self.stack[base..] };
            if visitor.enter(context)? {
                if extends {
                    self.descend(group, length + 1, visitor)?;
                }
                visitor.leave(&self.stack[base..]);
            }
            self.stack.truncate(base);
        }
        Ok(())
    }

    /// The same for a context that occurs once, as most do. All longer ones then have its follower.
    #[inline]
    fn descend_once<const W: usize>(
        &self,
        key: &Key<W>,
        shortest: usize,
        visitor: &mut impl Visitor,
    ) -> Result<()> {
        let (layout, mut entered) = (&self.job.layout, None);
        let rank = layout.get(key, self.job.settings.order - 1);
        for length in shortest.. {
            let (first, extends) = self.first_word(key, length);
            let mut followers = [Follower::UNSEEN];
            followers[0].count(self.job, [rank, layout.get(key, length)], length, extends);
            if !visitor.enter(Context { length, first, raw: 1, followers: &mut followers })? {
                break;
            }
            entered.get_or_insert(followers);
            if !extends {
                break;
            }
        }
        entered.inspect(|followers| visitor.leave(followers));
        Ok(())
    }

    /// The leftmost rank of a key's context of some `length`, and whether a longer context follows.
    #[inline]
    fn first_word<const W: usize>(&self, key: &Key<W>, length: usize) -> (u32, bool) {
        let first = self.job.layout.get(key, length - 1);
        (first, length + 1 < self.job.settings.order && first != self.begin)
    }

    /// Whether a follower is new cannot be predicted, so nothing here branches on that.
    #[inline]
    fn push_followers<const W: usize>(&mut self, group: &[Key<W>], length: usize, extends: bool) {
        let Job { layout, settings, .. } = self.job;
        let most = group.len().min(self.numbers.len());
        if u32::try_from(self.next_number as usize + most).is_err() {
            self.numbers.fill(0);
            self.next_number = 1;
        }
        let (base, mut count) = (self.stack.len(), 0);
        self.stack.resize(base + most, Follower::UNSEEN);
        let followers = &mut self.stack[base..];
        for key in group {
            let rank = layout.get(key, settings.order - 1);
            let number = &mut self.numbers[rank as usize];
            let at = number.wrapping_sub(self.next_number).min(count);
            (*number, count) = (self.next_number + at, count + u32::from(at == count));
            followers[at as usize].count(
                self.job,
                [rank, layout.get(key, length)],
                length,
                extends,
            );
        }
        self.stack.truncate(base + count as usize);
        self.next_number += count;
    }
}
