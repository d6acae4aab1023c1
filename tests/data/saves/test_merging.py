from mini_ecs.data.saves._merging import merge


def test_an_item_that_a_list_already_had_is_kept_when_it_is_added_again():
    assert merge(["key"], ["key", "map"], ["key", "key"]) == (["key", "map", "key"], True)


def test_using_up_one_of_two_equal_items_is_a_clash():
    assert merge([1, 1], [1, 2, 3], [1, 1, 4]) == ([1, 2, 3], False)
