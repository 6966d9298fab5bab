; FreeCell, one card at a time: a supermove is a series of such moves.
; An action is named after where the card lies and where it goes: on a card, at the
; bottom of a column, in a cell, or home. Cells and columns are counted, not named.
(define (domain freecell)
  (:requirements :strips :typing)
  (:types card count)
  (:predicates
    (on ?card ?below - card)
    (bottom ?card - card)
    (exposed ?card - card)
    (in-cell ?card - card)
    (home ?card - card)
    (free-cells ?n - count)
    (empty-columns ?n - count)
    (fits ?card ?parent - card)
    (follows ?card ?last - card)
    (one-more ?more ?less - count))

  (:action card-to-home
    :parameters (?card - card ?below - card ?last - card)
    :precondition (and
      (exposed ?card) (on ?card ?below)
      (follows ?card ?last) (home ?last))
    :effect (and
      (not (on ?card ?below)) (exposed ?below)
      (home ?card) (not (exposed ?card))))

  (:action card-to-cell
    :parameters (?card - card ?below - card ?free ?less-free - count)
    :precondition (and
      (exposed ?card) (on ?card ?below)
      (free-cells ?free) (one-more ?free ?less-free))
    :effect (and
      (not (on ?card ?below)) (exposed ?below)
      (in-cell ?card) (not (free-cells ?free)) (free-cells ?less-free) (not (exposed ?card))))

  (:action card-to-bottom
    :parameters (?card - card ?below - card ?empty ?less-empty - count)
    :precondition (and
      (exposed ?card) (on ?card ?below)
      (empty-columns ?empty) (one-more ?empty ?less-empty))
    :effect (and
      (not (on ?card ?below)) (exposed ?below)
      (bottom ?card) (not (empty-columns ?empty)) (empty-columns ?less-empty)))

  (:action card-to-card
    :parameters (?card - card ?below - card ?parent - card)
    :precondition (and
      (exposed ?card) (on ?card ?below)
      (fits ?card ?parent) (exposed ?parent))
    :effect (and
      (not (on ?card ?below)) (exposed ?below)
      (on ?card ?parent) (not (exposed ?parent))))

  (:action bottom-to-home
    :parameters (?card - card ?empty ?more-empty - count ?last - card)
    :precondition (and
      (exposed ?card) (bottom ?card) (empty-columns ?empty) (one-more ?more-empty ?empty)
      (follows ?card ?last) (home ?last))
    :effect (and
      (not (bottom ?card)) (not (empty-columns ?empty)) (empty-columns ?more-empty)
      (home ?card) (not (exposed ?card))))

  (:action bottom-to-cell
    :parameters (?card - card ?empty ?more-empty - count ?free ?less-free - count)
    :precondition (and
      (exposed ?card) (bottom ?card) (empty-columns ?empty) (one-more ?more-empty ?empty)
      (free-cells ?free) (one-more ?free ?less-free))
    :effect (and
      (not (bottom ?card)) (not (empty-columns ?empty)) (empty-columns ?more-empty)
      (in-cell ?card) (not (free-cells ?free)) (free-cells ?less-free) (not (exposed ?card))))

  (:action bottom-to-card
    :parameters (?card - card ?empty ?more-empty - count ?parent - card)
    :precondition (and
      (exposed ?card) (bottom ?card) (empty-columns ?empty) (one-more ?more-empty ?empty)
      (fits ?card ?parent) (exposed ?parent))
    :effect (and
      (not (bottom ?card)) (not (empty-columns ?empty)) (empty-columns ?more-empty)
      (on ?card ?parent) (not (exposed ?parent))))

  (:action cell-to-home
    :parameters (?card - card ?free ?more-free - count ?last - card)
    :precondition (and
      (in-cell ?card) (free-cells ?free) (one-more ?more-free ?free)
      (follows ?card ?last) (home ?last))
    :effect (and
      (not (in-cell ?card)) (not (free-cells ?free)) (free-cells ?more-free)
      (home ?card)))

  (:action cell-to-bottom
    :parameters (?card - card ?free ?more-free - count ?empty ?less-empty - count)
    :precondition (and
      (in-cell ?card) (free-cells ?free) (one-more ?more-free ?free)
      (empty-columns ?empty) (one-more ?empty ?less-empty))
    :effect (and
      (not (in-cell ?card)) (not (free-cells ?free)) (free-cells ?more-free)
      (bottom ?card) (not (empty-columns ?empty)) (empty-columns ?less-empty) (exposed ?card)))

  (:action cell-to-card
    :parameters (?card - card ?free ?more-free - count ?parent - card)
    :precondition (and
      (in-cell ?card) (free-cells ?free) (one-more ?more-free ?free)
      (fits ?card ?parent) (exposed ?parent))
    :effect (and
      (not (in-cell ?card)) (not (free-cells ?free)) (free-cells ?more-free)
      (on ?card ?parent) (not (exposed ?parent)) (exposed ?card)))
)
